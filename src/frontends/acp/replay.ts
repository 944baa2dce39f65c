import type * as acp from "@agentclientprotocol/sdk";
import type { Message, ToolCall, ToolMessage } from "../../protocol/transcript.ts";
import { isRecord, parseJsonOr } from "../../text/json.ts";
import { describeCall, outputContent } from "./tool_calls.ts";
import { textBlock } from "./updates.ts";

/** The updates that show an editor a stored conversation. Diffs are not stored, so an edit shows its result. */
export function* replayed(history: { message: Message }[], workspace: string): Generator<acp.SessionUpdate> {
  const messages = history.map(({ message }) => message);
  const results = new Map(messages.flatMap((message) => message.role === "tool" ? [[message.callId, message]] : []));
  for (const message of messages) {
    if (message.role === "user" && !message.note) {
      yield { sessionUpdate: "user_message_chunk", content: textBlock(message.text) };
      for (const { base64: data, mediaType: mimeType } of message.images ?? []) {
        yield { sessionUpdate: "user_message_chunk", content: { type: "image", data, mimeType } };
      }
    }
    if (message.role !== "assistant") continue;
    if (message.reasoning) yield { sessionUpdate: "agent_thought_chunk", content: textBlock(message.reasoning) };
    if (message.text) yield { sessionUpdate: "agent_message_chunk", content: textBlock(message.text) };
    for (const call of message.calls) yield finishedCall(call, results.get(call.id), workspace);
  }
}

function finishedCall({ id, name, args: json }: ToolCall, result: ToolMessage | undefined, workspace: string) {
  const args = parseJsonOr(json, json);
  const { command, pattern, path, url, query, description, name: named } = isRecord(args) ? args : {};
  const summary = String(command ?? pattern ?? path ?? url ?? query ?? description ?? named ?? "");
  return {
    sessionUpdate: "tool_call",
    ...describeCall({ id, tool: name, summary, args }, workspace),
    status: result && !result.isError ? "completed" : "failed",
    content: [outputContent(result?.text ?? "Hubble stopped before this call had a result.")],
  } satisfies acp.SessionUpdate;
}
