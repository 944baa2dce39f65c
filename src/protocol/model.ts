import type { Quirks } from "./quirks.ts";

export const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;
export type Effort = typeof EFFORTS[number];

export const WIRE_FORMATS = ["chat", "responses", "anthropic", "gemini", "ollama"] as const;
export type WireFormat = typeof WIRE_FORMATS[number];

/** A model and all that a core needs to talk to it. It holds a key, so it is never stored or printed. */
export interface ModelTarget {
  provider: string;
  model: string;
  format: WireFormat | "scripted";
  /** Empty for a scripted model. */
  baseUrl: string;
  apiKey?: string;
  contextWindow: number;
  maxTokens?: number;
  temperature?: number;
  effort?: Effort;
  /** How this server departs from its format. */
  quirks?: Quirks;
  script?: Script;
}

/** What a scripted model plays. */
export interface Script {
  turns: ScriptedTurn[];
  /** How many have been played. It is shared memory, so an agent and its sub-agents take their turns from one queue. */
  played: Int32Array<SharedArrayBuffer>;
}

export interface ScriptedTurn {
  content?: string;
  toolCalls?: { name: string; args?: unknown }[];
}

/**
 * Why a model call failed for good, after the transport's own retries. `overflow` calls for compaction and
 * `unavailable` for a fallback model; `refused` (a wrong key, a wrong URL, a bad request) needs the user.
 */
export interface ModelFailure {
  kind: "overflow" | "unavailable" | "refused";
  message: string;
}
