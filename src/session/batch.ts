import type { ToolCall, ToolMessage } from "../protocol/transcript.ts";
import type { Tool } from "../tools/tool.ts";
import type { Question } from "./permission.ts";
import { type Caller, checkCall, type CheckedCall, runCall } from "./pipeline.ts";
import type { Repeats } from "./repeats.ts";

const MAX_AT_ONCE = 8;

export interface Batch {
  calls: ToolCall[];
  tools: ReadonlyMap<string, Tool>;
  caller: Caller;
  repeats: Repeats;
  signal: AbortSignal;
  /** The user's answer to the first call's saved question. */
  given?: Question["given"];
  commit(result: ToolMessage): void;
}

export function unanswered(call: ToolCall, text: string): ToolMessage {
  return { role: "tool", callId: call.id, name: call.name, text, isError: true };
}

/**
 * Runs a reply's calls: neighbours that only read together, all others one at a time and in order. Each result is
 * committed as soon as those before it are. Resolves to the call that waits for an approval, if one does.
 */
export async function runBatch(batch: Batch): Promise<ToolCall | null> {
  const { caller, repeats, signal } = batch;
  const queue = batch.calls.map((call) => checkCall(call, batch.tools));
  const reads = ({ valid }: CheckedCall) => !valid || valid.parallel;
  while (queue.length) {
    const firstWrite = queue.slice(0, MAX_AT_ONCE).findIndex((checked) => !reads(checked));
    const group = queue.splice(0, firstWrite < 0 ? MAX_AT_ONCE : Math.max(1, firstWrite));
    const running = group.map((checked) =>
      signal.aborted
        ? unanswered(checked.call, "The user interrupted the turn before this call began.")
        : runCall(checked, caller, signal, checked.call === batch.calls[0] ? batch.given : undefined)
    );
    // Whatever goes wrong below, nothing of this group may still be running afterwards.
    const finished = Promise.allSettled(running);
    let paused: ToolCall | null = null;
    try {
      for (const [index, checked] of group.entries()) {
        const result = await running[index];
        if (!result) paused ??= checked.call;
        else {
          result.text += repeats.record(checked.call, result.isError ? "failed" : reads(checked) ? "read" : "changed");
          batch.commit(result);
        }
      }
    } finally {
      await finished;
    }
    if (paused) return paused;
  }
  return null;
}
