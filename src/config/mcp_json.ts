// `.mcp.json`, the list of MCP servers that several agents share.

import * as v from "valibot";
import { explainIssue } from "./issues.ts";
import { readJsonc } from "./jsonc.ts";
import { mcpServerSchema, type McpServerSettings } from "./settings.ts";

const fileSchema = v.object({ mcpServers: v.optional(v.record(v.string(), v.record(v.string(), v.unknown())), {}) });

/** Other agents add keys of their own, which are passed over. A bad server is named in `warnings` and left out. */
export function readMcpJson(path: string, warnings: string[]): Record<string, McpServerSettings> {
  const servers: Record<string, McpServerSettings> = {};
  for (const [name, server] of Object.entries(readJsonc(path, fileSchema)?.mcpServers ?? {})) {
    if (server.disabled === true) continue;
    const { command, args = [], env, url, headers, type } = server;
    const parsed = v.safeParse(
      mcpServerSchema,
      command ? { command: [command, args].flat(), env } : { url, headers, transport: type === "sse" ? "sse" : "auto" },
    );
    if (parsed.success) servers[name] = parsed.output;
    else warnings.push(`${path}: server "${name}" is skipped: ${explainIssue(parsed.issues[0], mcpServerSchema)}`);
  }
  return servers;
}
