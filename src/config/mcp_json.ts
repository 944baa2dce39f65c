// `.mcp.json`, the list of MCP servers that several agents share.

import * as v from "valibot";
import { isRecord } from "../text/json.ts";
import { explainIssue } from "./issues.ts";
import { readJsonc } from "./jsonc.ts";
import { mcpServerSchema, type McpServerSettings } from "./settings.ts";

const fileSchema = v.looseObject({ mcpServers: v.optional(v.record(v.string(), v.unknown())) });

/** Other agents add keys of their own, which are passed over. A bad server is named in `warnings` and left out. */
export function readMcpJson(path: string, warnings: string[]): Record<string, McpServerSettings> {
  const servers: Record<string, McpServerSettings> = {};
  const { mcpServers, ...others } = readJsonc(path, fileSchema) ?? {};
  if (!mcpServers && Object.values(others).some(isRecord)) {
    warnings.push(`${path} is skipped: its servers must be under "mcpServers".`);
  }
  for (const [name, server] of Object.entries(mcpServers ?? {})) {
    if (isRecord(server) && server.disabled === true) continue;
    const parsed = v.safeParse(mcpServerSchema, isRecord(server) ? translate(server) : server);
    if (parsed.success) servers[name] = parsed.output;
    else warnings.push(`${path}: server "${name}" is skipped: ${explainIssue(parsed.issues[0], mcpServerSchema)}`);
  }
  return servers;
}

function translate({ command, args = [], env, url, headers, type, oauth }: Record<string, unknown>): unknown {
  if (command) return { command: [command, args].flat().map(asText), env: textValues(env) };
  const login = isRecord(oauth) && { client_id: oauth.clientId ?? oauth.client_id, callback_port: oauth.callbackPort };
  return {
    url,
    headers: textValues(headers),
    transport: type === "sse" ? "sse" : "auto",
    ...login && { oauth: login },
  };
}

/** People leave the quotes off a port or a switch. */
const asText = (value: unknown) => typeof value === "number" || typeof value === "boolean" ? String(value) : value;

function textValues(table: unknown): unknown {
  return isRecord(table) ? Object.fromEntries(Object.entries(table).map(([key, item]) => [key, asText(item)])) : table;
}
