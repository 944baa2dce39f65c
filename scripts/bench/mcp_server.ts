// An MCP server on standard input and output with as many tools as its argument says. Each answers at once.

import { createInterface } from "node:readline";
import { stdin } from "node:process";

const tools = Array.from({ length: Number(Deno.args[0]) }, (_, index) => ({
  name: `lookup_${index}`,
  description: `Looks up a record of kind ${index} by its key, and gives its fields, its owner and its last change.`,
  inputSchema: { type: "object", properties: { key: { type: "string", description: "The record's key" } } },
}));

for await (const line of createInterface(stdin)) {
  const { id, method, params } = JSON.parse(line), serverInfo = { name: "records", version: "1.0.0" };
  const results: Record<string, object> = {
    "initialize": { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
    "tools/list": { tools },
    "tools/call": { content: [{ type: "text", text: `record ${params?.arguments?.key}` }] },
  };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] ?? {} }));
}
