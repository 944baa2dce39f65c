// The two tools that reach the resources of every server that has any.

import * as v from "valibot";
import { isRecord } from "../../text/json.ts";
import { didYouMean } from "../../text/nearest.ts";
import { oneLine } from "../../text/printable.ts";
import { defineTool, MAX_RESULT_CHARS, type Tool } from "../../tools/tool.ts";
import { readContent } from "./content.ts";
import { serverPart } from "./names.ts";
import { resultFrom } from "./results.ts";
import type { Server } from "./server.ts";

const PAGE_CHARS = MAX_RESULT_CHARS - 100;

export function resourceTools(servers: Server[]): Tool[] {
  if (servers.length === 0) return [];
  const names = servers.map(({ name }) => serverPart(name));
  const place = { server: v.optional(v.string()), offset: v.optional(v.pipe(v.number(), v.minValue(0)), 0) };
  const effect = (server: Server, tool: string) => ({ kind: "mcp", server: serverPart(server.name), tool } as const);

  function serverNamed(name?: string): Server {
    if (!name && servers.length > 1) throw new Error(`Name a server: ${names.join(", ")}.`);
    const server = servers[name ? names.indexOf(serverPart(name)) : 0];
    if (!server) throw new Error(`No MCP server "${name}" has resources.${didYouMean(name ?? "", names)}`);
    return server;
  }

  const list = defineTool({
    name: "list_resources",
    description: `List the resources of an MCP server: ${oneLine(names.join(", "), 400)}.`,
    args: v.object(place),
    summary: ({ server = "" }) => server,
    parallel: true,
    plan({ server: name, offset }, { signal }) {
      const asked = name ? [serverNamed(name)] : servers;
      const listOf = (server: Server) =>
        resultFrom(server, signal, async (connection) => {
          const items = await Promise.all([
            connection.list("resources/templates/list", "resourceTemplates", signal),
            connection.list("resources/list", "resources", signal),
          ]);
          const lines = items.flat().filter(isRecord).map(({ uri, uriTemplate, name, description }) =>
            `${uri ?? uriTemplate} ${oneLine([name, description].filter(Boolean).join(": "), 200)}`
          );
          return { text: page(lines.join("\n") || "It has none.", offset, PAGE_CHARS / asked.length) };
        }).catch((error: Error) => ({ text: error.message, isError: true }));
      return {
        effects: asked.map((server) => effect(server, "list_resources")),
        async run() {
          const results = await Promise.all(asked.map(listOf));
          signal.throwIfAborted();
          return { text: results.map(({ text }) => text).join("\n"), isError: results.every(({ isError }) => isError) };
        },
      };
    },
  });

  const read = defineTool({
    name: "read_resource",
    description: "Read a resource of an MCP server. offset continues a long one.",
    args: v.object({ uri: v.string(), ...place }),
    summary: ({ uri }) => uri,
    parallel: true,
    plan({ server: name, uri, offset }, { signal }) {
      const server = serverNamed(name);
      return {
        effects: [effect(server, "read_resource")],
        run: () =>
          resultFrom(server, signal, async (connection) => {
            const { contents = [] } = await connection.request("resources/read", { uri }, { signal });
            const blocks = [contents].flat().map((resource) => ({ type: "resource", resource }));
            const { text, images } = await readContent(blocks);
            return { text: page(text, offset, PAGE_CHARS), images };
          }),
      };
    },
  });
  return [list, read];
}

function page(text: string, offset: number, size: number): string {
  const end = Math.floor(offset + size);
  return text.slice(offset, end) +
    (end < text.length ? `\n[${text.length} characters in all. Go on with offset ${end}.]` : "");
}
