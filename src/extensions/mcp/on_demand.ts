// Keeps many tools from filling every request: the model gets their names, looks up a schema when it needs one, and
// calls the tool through a go-between. The tool list stays the same all along, so prompt caches hold.

import * as v from "valibot";
import { didYouMean } from "../../text/nearest.ts";
import { defineTool, MAX_RESULT_CHARS, type Tool } from "../../tools/tool.ts";
import { markUntrusted } from "../../web/untrusted.ts";
import { MAX_DIRECT_BYTES, MAX_DIRECT_TOOLS } from "./limits.ts";
import { isMcpTool, type McpTool } from "./tools.ts";

const INDEX_CHARS = 2800;
const MAX_SHOWN = 5;
const MAX_NAMED = 300;

/** The same tools, with those that do not fit in a request marked as on demand, and the two that reach them. */
export function fitTools(tools: Tool[]): Tool[] {
  const all = tools.filter(isMcpTool), portable = all.filter(({ mcp }) => mcp.portable);
  const fits = portable.length <= MAX_DIRECT_TOOLS &&
    new TextEncoder().encode(JSON.stringify(portable.map(({ spec }) => spec))).length <= MAX_DIRECT_BYTES;
  const hidden = new Set<Tool>(fits ? all.filter(({ mcp }) => !mcp.portable) : all);
  if (hidden.size === 0) return tools;
  const marked = tools.map((tool) => hidden.has(tool) ? { ...tool, onDemand: true as const } : tool);
  return [...marked, findTool([...hidden].filter(isMcpTool)), callTool(all)];
}

function findTool(tools: McpTool[]): Tool {
  return defineTool({
    name: "find_mcp_tools",
    description: `Get the schemas of MCP tools, by name or keywords, to use with call_mcp_tool.\n${index(tools)}`,
    args: v.object({ query: v.string() }),
    summary: ({ query }) => query,
    parallel: true,
    plan: ({ query }) => ({ effects: [], run: () => ({ text: describe(search(tools, query)) }) }),
  });
}

/** A line for each server, with as many of its tools' names as its share of the room holds. */
function index(tools: McpTool[]): string {
  const servers = [...Map.groupBy(tools, ({ mcp }) => mcp.server)].sort(([, a], [, b]) => a.length - b.length);
  let room = INDEX_CHARS;
  const lines = servers.map(([server, own], done) => {
    const prefix = `mcp__${server}__`, share = room / (servers.length - done);
    let line = `${prefix}* (${own.length}):`;
    for (const { spec } of own) {
      const name = spec.name.replace(prefix, "");
      const isFull = line.length + name.length + 4 > share;
      line += isFull ? " ..." : ` ${name}`;
      if (isFull) break;
    }
    room -= line.length + 1;
    return line;
  });
  return lines.join("\n").slice(0, INDEX_CHARS);
}

/** The best first. A word counts for more in a name than in a description, and for more the fewer tools have it. */
function search(tools: McpTool[], query: string): McpTool[] {
  const asked = query.toLowerCase().split(/[\s,]+/);
  const named = tools.filter(({ spec }) => {
    const name = spec.name.toLowerCase();
    return asked.some((word) => word === name || (/[_-]/.test(word) && name.endsWith(`__${word}`)));
  });
  if (named.length) return named;
  const words = new Set(query.slice(0, 500).toLowerCase().match(/[\p{L}\p{N}]+/gu));
  if (words.size === 0) return tools;
  const rows = tools.map((tool) => {
    return { tool, name: tool.spec.name.toLowerCase(), text: tool.spec.description.toLowerCase(), score: 0 };
  });
  for (const word of words) {
    const stem = word.replace(/(?<=...)s$/, "");
    const hits = rows.filter(({ name, text }) => name.includes(stem) || text.includes(stem));
    for (const row of hits) row.score += (row.name.includes(stem) ? 3 : 1) * Math.log(1 + rows.length / hits.length);
  }
  return rows.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score).map(({ tool }) => tool);
}

function describe(found: McpTool[]): string {
  if (found.length === 0) return "No MCP tool matches. Try other words, or an empty query for all the names.";
  const lines: string[] = [];
  let size = 0;
  for (const { spec } of found.slice(0, MAX_SHOWN)) {
    const line = JSON.stringify(spec);
    size += line.length;
    if (lines.length && size > MAX_RESULT_CHARS / 2) break;
    lines.push(line);
  }
  const rest = found.slice(lines.length).map(({ spec }) => spec.name);
  if (rest.length) lines.push(`${rest.length} more match: ${rest.slice(0, MAX_NAMED).join(" ")}`);
  return markUntrusted(lines.join("\n"), "MCP servers");
}

/** Its calls are those of the tool that they name, so rules and hooks bind them as if that were called directly. */
function callTool(tools: McpTool[]): Tool {
  const byName = new Map(tools.map((tool) => [tool.spec.name, tool]));
  const spec = {
    name: "call_mcp_tool",
    description: "Call a tool from find_mcp_tools by its full name.",
    parameters: {
      type: "object",
      properties: { name: { type: "string" }, arguments: { type: "object", additionalProperties: true } },
      required: ["name"],
    },
  };
  const call = v.object({ name: v.string(), arguments: v.optional(v.unknown()) });
  return {
    spec,
    validate(given) {
      if (!v.is(call, given)) throw new Error(`Call ${spec.name} again with: ${JSON.stringify(spec.parameters)}`);
      const tool = byName.get(given.name);
      if (!tool) throw new Error(`There is no MCP tool "${given.name}".${didYouMean(given.name, [...byName.keys()])}`);
      return tool.validate(given.arguments ?? {});
    },
  };
}
