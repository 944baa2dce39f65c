import type { Context, Message, Prefix } from "./transcript.ts";

const TOKENS_AN_IMAGE = 1600;

/** An estimate on the high side: code runs near 3.5 characters a token, and most other scripts near one. */
export function textTokens(text: string): number {
  const wide = text.length - text.replace(/[^ -~\n\t]+/g, "").length;
  return Math.ceil((text.length - wide) / 3.5) + wide;
}

export function messageTokens(message: Message): number {
  const rest = message.role === "assistant"
    ? textTokens((message.reasoning ?? "") + message.calls.map((call) => call.name + call.args).join(""))
    : (message.images?.length ?? 0) * TOKENS_AN_IMAGE;
  return 8 + textTokens(message.text) + rest;
}

export function sumTokens(messages: Message[]): number {
  return messages.reduce((sum, message) => sum + messageTokens(message), 0);
}

export function prefixTokens({ system, tools }: Prefix): number {
  return textTokens(system + JSON.stringify(tools));
}

/** How much of the window a context takes: the server's count at the latest reply, plus an estimate for the rest. */
export function contextTokens(context: Context): number {
  const index = context.messages.findLastIndex((message) => message.role === "assistant");
  const reply = context.messages[index];
  if (reply?.role !== "assistant" || reply.moved) return prefixTokens(context) + sumTokens(context.messages);
  return reply.usage.promptTokens + reply.usage.completionTokens + sumTokens(context.messages.slice(index + 1));
}
