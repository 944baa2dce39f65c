// Tells the files that commands have just made from the user's. `cp .env.example .env && npm test` must work, so a file
// with a secret's name is not hidden from commands for as long as all that it holds came from them.

import { changeStamp } from "../../platform/change_stamp.ts";
import { lstatOrNull } from "../../platform/paths.ts";

/** File times come from a coarser clock. */
const CLOCK_SLACK_MS = 10;
const LOST = "lost";

export class CommandFiles {
  /**
   * When commands that the model waited for have run since the last walk. The last is open while one still does. File
   * times lag, so what the user makes just after a command can seem to date from it until its span is forgotten.
   */
  #spans: { from: number; to: number }[] = [];
  #stamps = new Map<string, string>();

  get #isOpen(): boolean {
    return this.#spans.at(-1)?.to === Infinity;
  }

  /** Says whether such a command is running. Call it when that changes, and before relying on `isOwn`. */
  mark(isRunning: boolean): void {
    for (const [path, stamp] of this.#stamps) {
      const now = changeStamp(path);
      if (stamp !== LOST && stamp !== now) this.#stamps.set(path, this.#isOpen ? now : LOST);
    }
    if (isRunning && !this.#isOpen) this.#spans.push({ from: Date.now() - CLOCK_SLACK_MS, to: Infinity });
    else if (!isRunning && this.#isOpen) this.#spans.at(-1)!.to = Date.now();
  }

  /** Whether the user has changed one, which must be hidden before the next command. */
  get hasLostAny(): boolean {
    return [...this.#stamps.values()].includes(LOST);
  }

  isOwn(path: string): boolean {
    return this.#stamps.has(path);
  }

  /** Whether it was made, and last written, during commands. Unpacking a file dates it before its birth. */
  isNew(path: string): boolean {
    const info = lstatOrNull(path), [born, written] = [Number(info?.birthtime ?? NaN), Number(info?.mtime)];
    const isInSpan = (time: number) => this.#spans.some(({ from, to }) => from <= time && time <= to);
    return isInSpan(born) && (written < born || isInSpan(written));
  }

  /** `secrets` are all that a walk has found, of which only candidates can be new. */
  sortOut(secrets: string[], isCandidate: (path: string) => boolean): void {
    const stamps = secrets.map((path) => {
      const stamp = this.#stamps.get(path) ?? (isCandidate(path) && this.isNew(path) ? changeStamp(path) : LOST);
      return [path, stamp] as const;
    });
    this.#stamps = new Map(stamps.filter(([, stamp]) => stamp !== LOST));
  }

  /** A walk that began at `time` has seen all that commands made before then. */
  forgetBefore(time: number): void {
    this.#spans = this.#spans.filter(({ to }) => to > time);
    if (this.#isOpen) this.#spans.at(-1)!.from = Math.max(this.#spans.at(-1)!.from, time - CLOCK_SLACK_MS);
  }

  /** From now on they are the user's. Returns whether there were any. */
  clear(): boolean {
    const { size } = this.#stamps;
    this.#stamps.clear();
    return size > 0;
  }
}
