// Tells the files that commands have just made from the user's. `cp .env.example .env && npm test` must work, so a file
// with a secret's name is not hidden from commands for as long as all that it holds came from them.

import { changeStamp } from "../../platform/change_stamp.ts";
import { lstatOrNull } from "../../platform/paths.ts";
import { identityOf } from "../../platform/stand_in_register.ts";

/** File times come from a coarser clock. */
const CLOCK_SLACK_MS = 10;

/** Which very file it is, so that it can be moved, and its state when a command last had it. */
const recordOf = (path: string) => ({ identity: identityOf(path), stamp: changeStamp(path), isLost: false });

export class CommandFiles {
  /**
   * When commands that the model waited for have run since the last walk. The last is open while one still does. File
   * times lag, so what the user makes just after a command can seem to date from it until its span is forgotten.
   */
  #spans: { from: number; to: number }[] = [];
  #own = new Map<string, ReturnType<typeof recordOf>>();

  get #isOpen(): boolean {
    return this.#spans.at(-1)?.to === Infinity;
  }

  /** Says whether such a command is running. Call it when that changes, and before relying on `isOwn`. */
  mark(isRunning: boolean): void {
    for (const [path, record] of this.#own) {
      if (record.isLost || record.stamp === changeStamp(path)) continue;
      if (this.#isOpen) this.#own.set(path, { ...recordOf(path), identity: identityOf(path) ?? record.identity });
      else record.isLost = true;
    }
    if (isRunning && !this.#isOpen) this.#spans.push({ from: Date.now() - CLOCK_SLACK_MS, to: Infinity });
    else if (!isRunning && this.#isOpen) this.#spans.at(-1)!.to = Date.now();
  }

  /** Whether the user has changed one, which must be hidden before the next command. */
  get hasLostAny(): boolean {
    return this.#own.values().some(({ isLost }) => isLost);
  }

  isOwn(path: string): boolean {
    return this.#own.has(path);
  }

  /** Whether it was made, and last written, during commands. Unpacking a file dates it before its birth. */
  isNew(path: string): boolean {
    const info = lstatOrNull(path), [born, written] = [Number(info?.birthtime ?? NaN), Number(info?.mtime)];
    const isInSpan = (time: number) => this.#spans.some(({ from, to }) => from <= time && time <= to);
    return isInSpan(born) && (written < born || isInSpan(written));
  }

  /** `secrets` are all that a walk has found, of which only candidates can be new. */
  sortOut(secrets: string[], isCandidate: (path: string) => boolean): void {
    const kept = new Set(this.#own.values().filter(({ isLost }) => !isLost).map(({ identity }) => identity));
    const isOwn = (path: string) => isCandidate(path) && (this.isNew(path) || kept.has(identityOf(path)));
    this.#own = new Map(secrets.flatMap((path) => {
      const record = this.#own.get(path) ?? (isOwn(path) ? recordOf(path) : undefined);
      return record && !record.isLost ? [[path, record]] : [];
    }));
  }

  /** A walk that began at `time` has seen all that was left by commands which had ended. */
  forgetBefore(time: number): void {
    this.#spans = this.#spans.filter(({ to }) => to > time);
  }

  /** From now on they are the user's. Returns whether there were any. */
  clear(): boolean {
    const { size } = this.#own;
    this.#own.clear();
    return size > 0;
  }
}
