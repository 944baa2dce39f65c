// Tool calls as `<tool_call>` text: what open models write when their server does not parse it for them.

import type { ToolSpec } from "../../protocol/transcript.ts";
import { isRecord, parseJsonOr } from "../../text/json.ts";
import type { WireCall, WireResult } from "./format.ts";

export const CALL_TAG = "<tool_call>";
const CALL_END = "</tool_call>";

export const callAsText = ({ name, args }: Omit<WireCall, "id">) =>
  `${CALL_TAG}\n{"name": "${name}", "arguments": ${args}}\n${CALL_END}`;

export const resultAsText = ({ text }: WireResult) => `<tool_response>\n${text}\n</tool_response>`;

export function toolsAsText(tools: ToolSpec[]): string {
  const example = callAsText({ name: "NAME", args: "{...}" });
  const list = tools.map((tool) => JSON.stringify(tool)).join("\n");
  return `You have these tools:\n<tools>\n${list}\n</tools>\nTo call one, write this and wait for its result:\n${example}`;
}

type TextCall = Omit<WireCall, "id">;

/** Reads the JSON form, or Qwen's `<function=NAME><parameter=KEY>VALUE</parameter></function>`. */
function parseCall(text: string): TextCall | undefined {
  const value = parseJsonOr(text, undefined);
  if (isRecord(value) && typeof value.name === "string") {
    const args = value.arguments ?? value.parameters ?? {};
    return { name: value.name, args: typeof args === "string" ? args : JSON.stringify(args) };
  }
  const name = /^<function=([^>\s]+)>/.exec(text)?.[1];
  if (name && text.endsWith("</function>")) {
    const pairs = text.split("</parameter>").slice(0, -1).map((part) => /<parameter=([\w-]+)>\n?([^]*)/.exec(part));
    const entries = pairs.flatMap((pair) => pair ? [[pair[1], pair[2]!.replace(/\n$/, "")]] : []);
    return { name, args: JSON.stringify(Object.fromEntries(entries)) };
  }
  // A broken call stays broken, so that the model is told to mend it.
  const named = name ?? /^\{\s*"name"\s*:\s*"([^"]+)"/.exec(text)?.[1];
  return named ? { name: named, args: text } : undefined;
}

/** Takes the calls of offered tools out of `text`. One in a code block is an example, and stays. */
export function recoverCalls(before: string, text: string, isOffered: (name: string) => boolean) {
  const fences = (part: string) => part.split("```").length - 1;
  const calls: TextCall[] = [];
  let rest = "", open = fences(before);
  for (const part of text.split(CALL_TAG).slice(1)) {
    const end = part.includes(CALL_END) ? part.indexOf(CALL_END) : part.length;
    const call = open % 2 ? undefined : parseCall(part.slice(0, end).trim());
    const isCall = call && isOffered(call.name);
    if (isCall) calls.push(call);
    const kept = isCall ? part.slice(end + CALL_END.length).trim() : CALL_TAG + part;
    open += fences(kept);
    rest += kept;
  }
  return { calls, rest };
}
