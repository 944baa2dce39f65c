import type { ModelTarget } from "../../protocol/model.ts";
import type { AssistantMessage } from "../../protocol/transcript.ts";
import { argsText } from "./draft.ts";
import { ModelError } from "./errors.ts";
import type { Model } from "./mod.ts";
import { newCallId } from "./names.ts";

/** Plays a list of turns. Each reply records its place, so a resumed session or a new core goes on from there. */
export function scriptedModel({ provider, model, script = [] }: ModelTarget): Model {
  let played = 0;
  return {
    // deno-lint-ignore require-await
    async reply({ messages }, { signal, report }) {
      signal.throwIfAborted();
      const last = messages.findLast((message): message is AssistantMessage =>
        message.role === "assistant" && message.model === model && message.replay?.format === "scripted"
      );
      played = Math.max(played, Number(last?.replay?.data ?? 0));
      const turn = script[played];
      if (!turn) {
        throw new ModelError(
          "request",
          `The script ${model} has run out: all ${script.length} of its turns were played.`,
        );
      }
      const text = turn.content ?? "";
      if (text) report({ type: "text", delta: text });
      const calls = (turn.toolCalls ?? []).map(({ name, args }) => {
        const id = newCallId();
        return { id, wireId: id, name, args: argsText(args ?? {}) };
      });
      const usage = { promptTokens: 0, completionTokens: 0, cachedTokens: 0, cacheWriteTokens: 0 };
      return { role: "assistant", text, calls, usage, provider, model, replay: { format: "scripted", data: ++played } };
    },
  };
}
