// A wire format only translates. Timeouts, retries and the repair of histories and replies are shared by all.

import type { ModelTarget } from "../../protocol/model.ts";
import type { Image, Prefix } from "../../protocol/transcript.ts";
import type { Draft } from "./draft.ts";

/** A call that any server accepts: its name is legal and `args` is the JSON text of an object. */
export interface WireCall {
  id: string;
  name: string;
  args: string;
}

export interface WireResult {
  id: string;
  name: string;
  text: string;
  images: Image[];
  isError: boolean;
}

export interface AssistantTurn<Replay> {
  role: "assistant";
  text: string;
  reasoning: string;
  calls: WireCall[];
  /** Present only if this same model wrote the turn. */
  replay?: Replay;
}

/** A message made fit for the server. The results of one reply's calls are one turn. */
export type Turn<Replay = unknown> =
  | { role: "user"; text: string; images: Image[] }
  | AssistantTurn<Replay>
  | { role: "tool"; results: WireResult[] };

export interface Format<Event = unknown, Replay = unknown> {
  /** The field of the request that lists the history. */
  list: string;
  /** A tool's result can hold an image. Elsewhere it follows in a user message. */
  imagesInResults?: true;
  /** Open models are served this way, and they may write reasoning and calls as tags in their text. */
  inlineTags?: true;
  /** Replay data is signed over all that came before it, so it is void once that changes. */
  signsHistory?: true;
  /** For a server that would drop an image without a word. Undefined if it does not say. */
  hasVision?(target: ModelTarget, signal: AbortSignal): Promise<boolean | undefined>;
  path(target: ModelTarget): string;
  headers(apiKey: string | undefined): Record<string, string>;
  /** The fields that come before the history, and the first items of its list. */
  open(prefix: Prefix, target: ModelTarget): { fields: object; items?: unknown[] };
  encode(turn: Turn<Replay>, target: ModelTarget): unknown[];
  /** The fields that come after the history. `room` is how many tokens the window has left. */
  options(target: ModelTarget, room: number): object;
  /** Makes the function that takes each event of one reply, or the whole of a reply that was not streamed. */
  reader(draft: Draft<Replay>): (event: Event) => void;
}

export const bearer = (apiKey: string | undefined): Record<string, string> =>
  apiKey ? { authorization: `Bearer ${apiKey}` } : {};

export const dataUrl = ({ mediaType, base64 }: Image) => `data:${mediaType};base64,${base64}`;

/** The cap on output, if there is one. Some servers count it against the window, so it never exceeds the room left. */
export function outputCap({ maxTokens, quirks }: ModelTarget, room: number): number | undefined {
  return maxTokens && Math.min(maxTokens, quirks?.max_output ?? Infinity, room);
}

/** Tokens of reasoning for each effort, where a model takes a budget. */
export const THINKING_BUDGETS = {
  none: 0,
  minimal: 1024,
  low: 2048,
  medium: 8192,
  high: 16384,
  xhigh: 24576,
  max: 24576,
};
