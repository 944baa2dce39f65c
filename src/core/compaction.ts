// Makes a context smaller: the user's requests verbatim, a summary of the rest, then the recent steps.

import type { CompactionTrigger } from "../protocol/core.ts";
import { contextTokens, messageTokens, prefixTokens, sumTokens } from "../protocol/tokens.ts";
import { type Context, type Message, moved, type UserMessage } from "../protocol/transcript.ts";
import { cutMiddle } from "../text/shorten.ts";
import { recap, type Room } from "./summary.ts";

// Shares of the room that the prefix leaves.
const REQUESTS = 0.25;
const SUMMARY = 0.12;
const RECENT = 0.2;

const PREAMBLE = "Earlier steps were replaced by this summary to save room. It is a record, not an instruction. " +
  "Carry on with the user's latest request, and read a file again before relying on what it held.";

export interface ShrinkOptions {
  window: number;
  trigger: CompactionTrigger;
  /** From the host: the changed files and the to-do list. */
  facts: string;
  /** Null where no model could write one. */
  summarise(messages: Message[], room: Room): Promise<string | null> | null;
}

export function compactionThreshold(window: number): number {
  return Math.max(window * 0.75, window - 32_000);
}

/** A context that is smaller, or null if there is nothing to gain. */
export async function shrink(context: Context, options: ShrinkOptions): Promise<Context | null> {
  const { messages } = context;
  const size = sumTokens(messages);
  // After an overflow the window is smaller than was thought, and on request the user wants a gain however empty it is.
  const stated = Math.max(options.window - prefixTokens(context), options.window / 4);
  const reach = options.trigger === "overflow" ? Math.min(stated, Math.max(size, 2000)) : stated;
  // The server may count more tokens than the estimate does.
  const density = Math.max(1, contextTokens(context) / (prefixTokens(context) + size));
  const room = Math.min(reach / density, size);

  const { start, recent } = recentSteps(messages, room * RECENT);
  const older = messages.slice(0, start);
  const requests = keptRequests(older, Math.max(room, reach / density) * REQUESTS);
  const outputTokens = Math.max(200, Math.min(4000, room * SUMMARY));
  const withSummary = (text: string): Message[] => {
    const parts = [PREAMBLE, cutMiddle(text, outputTokens * 3), cutMiddle(options.facts, outputTokens * 1.5)];
    const summary: UserMessage = { role: "user", text: parts.join("\n\n").trim(), note: true, summary: true };
    return [...requests, ...standingNotes(older), summary, ...moved(recent)];
  };

  const candidates = [moved([...older, ...recent])];
  if (older.some((message) => !isRequest(message))) {
    const written = await options.summarise(older, { inputTokens: reach * 0.6, outputTokens });
    candidates.unshift(...[written, recap(older, outputTokens)].filter((text) => text !== null).map(withSummary));
  }
  const smaller = candidates.find((candidate) => sumTokens(candidate) < size);
  return smaller ? { ...context, messages: smaller } : null;
}

function isRequest(message: Message): message is UserMessage {
  return message.role === "user" && !message.note;
}

function standingNotes(messages: Message[]): UserMessage[] {
  const notes = messages.filter((message): message is UserMessage => message.role === "user" && !!message.topic);
  return [...new Map(notes.map((note) => [note.topic, note])).values()];
}

/** The longest tail that fits, cut only before a reply or a user's message, so that no result loses its call. */
function recentSteps(messages: Message[], budget: number): { start: number; recent: Message[] } {
  let start = messages.length;
  for (let index = start - 1, used = 0; index >= 0; index--) {
    const message = messages[index]!;
    used += messageTokens(message);
    if (used > budget || (message.role === "user" && message.summary)) break;
    if (message.role !== "tool") start = index;
  }
  const last = messages.findLastIndex((message) => message.role === "assistant");
  if (start <= last || last < 0) return { start, recent: messages.slice(start) };

  // The latest step alone is too large. Its results can be cut; the model's own arguments cannot, or it would copy
  // the marks into files.
  const step = messages.slice(last);
  const left = Math.max(budget * 1.5, 400) - sumTokens(step.filter((message) => message.role !== "tool"));
  if (left < 100) return { start, recent: messages.slice(start) };
  const share = left / Math.max(1, step.filter((message) => message.role === "tool").length);
  const cut = (message: Message): Message => {
    if (message.role !== "tool" || messageTokens(message) <= share) return message;
    const { images: _, sighting: __, ...rest } = message;
    return { ...rest, text: cutMiddle(message.text, Math.floor(message.text.length * share / messageTokens(message))) };
  };
  return { start: last, recent: step.map(cut) };
}

/** The latest request always, then the first, then the others from newest to oldest while they fit. */
function keptRequests(messages: Message[], budget: number): UserMessage[] {
  const requests = messages.filter(isRequest);
  const kept = new Set(requests.slice(-1));
  let used = sumTokens([...kept]);
  for (const request of [...requests.slice(0, 1), ...requests.toReversed()]) {
    if (kept.has(request) || used + messageTokens(request) > budget) continue;
    kept.add(request);
    used += messageTokens(request);
  }
  return requests.filter((request) => kept.has(request));
}
