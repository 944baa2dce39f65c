import { ModelError, openModel } from "../core/providers/mod.ts";
import type { ModelTarget } from "../protocol/model.ts";

/** Asks a model for one word, once. Resolves to how long it took, or to what went wrong. */
export async function ping(target: ModelTarget, seconds: number, signal?: AbortSignal): Promise<number | ModelError> {
  const model = openModel({ ...target, maxTokens: 16, effort: undefined, quirks: { ...target.quirks, retries: 0 } });
  const timeout = AbortSignal.timeout(seconds * 1000), start = performance.now();
  try {
    const messages = [{ role: "user", text: "Say OK." } as const];
    await model.reply({ system: "", tools: [], messages }, {
      signal: AbortSignal.any([timeout, signal ?? timeout]),
      report() {},
    });
  } catch (error) {
    if (error === timeout.reason) {
      return new ModelError("timeout", `${target.model} did not answer within ${seconds} s.`);
    }
    if (!(error instanceof ModelError)) throw error;
    // A model that reasons spends so few tokens before it gets to a word, but it has shown that it is there.
    if (error.fault !== "cut-off") return error;
  }
  return Math.round(performance.now() - start);
}
