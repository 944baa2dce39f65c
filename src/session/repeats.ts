import type { ToolCall } from "../protocol/transcript.ts";

const WARN_AT = 3;
const STOP_AT = 5;

/** Notices a model that keeps making a call that fails, with nothing changed in between. */
export class Repeats {
  readonly #failures = new Map<string, number>();
  /** Why the agent must stop, once it must. */
  stuck: string | null = null;

  /** Returns a warning to add to the call's result, or an empty string. */
  record(call: ToolCall, outcome: "failed" | "read" | "changed"): string {
    const key = `${call.name} ${call.args}`;
    if (outcome !== "failed") {
      if (outcome === "changed") this.#failures.clear();
      this.#failures.delete(key);
      return "";
    }
    const count = (this.#failures.get(key) ?? 0) + 1;
    this.#failures.set(key, count);
    if (count >= STOP_AT) this.stuck = `Stopped in a loop: the same ${call.name} call failed ${count} times.`;
    return count < WARN_AT
      ? ""
      : `\n\nYou have repeated this same failing call ${count} times. Do not make it again: ` +
        "change your approach, or tell the user what is in the way. Repeating it will stop the run.";
  }
}
