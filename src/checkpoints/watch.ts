// What is known about a turn that has not ended. It is saved at every step, so another process can take it up.

import { dirname } from "node:path";
import { lstatOrNull } from "../platform/paths.ts";

export interface Scope {
  workspace: string;
  roots: string[];
  stateDir: string;
  allowSecretFiles: boolean;
}

export interface Watch {
  turn: number;
  scope: Scope;
  startedAt: number;
  /** When the roots were last scanned, if a command has called for it. */
  scannedAt?: number;
  /** The id of each root's tree at that time. A root that is too large has none. */
  trees: Record<string, string>;
  /** The paths that a file tool is writing now. */
  writing: string[];
  /** Whether a command has run since the scan. */
  commandRan: boolean;
  /** When the agent has been at work since the scan. While it still is, the last span ends a moment from now. */
  spans: [start: number, end: number][];
}

export function newWatch(turn: number, scope: Scope): Watch {
  return { turn, scope, startedAt: Date.now(), trees: {}, writing: [], commandRan: false, spans: [] };
}

/** The kernel stamps files by a clock that is up to one tick behind. */
const CLOCK_LAG_MS = 16;

/** Whether a change at `path`, found only now, was the agent's and not the user's. `isNew` asks about a folder. */
export function isAgentsChange(watch: Watch, path: string, isNew: (folder: string) => boolean): boolean {
  if (!watch.commandRan && !watch.writing.includes(path)) return false;
  const info = lstatOrNull(path);
  // A deletion leaves no time. Putting a file back overwrites nothing, so that is the safe guess.
  if (!info) return true;
  // Only ctime cannot be set back, but Deno gives it in whole seconds. An mtime in the same second is more exact.
  const since = (watch.scannedAt ?? 0) - CLOCK_LAG_MS, second = Math.floor(Number(info.ctime) / 1000) * 1000;
  const mtime = Number(info.mtime), isExact = mtime >= since && mtime > second && mtime < second + 1000;
  // What was moved here with its folder keeps its old times, so the folder's tell when it came.
  if (!isExact && second < since && isNew(dirname(path))) return isAgentsChange(watch, dirname(path), isNew);
  const [earliest, latest] = isExact ? [mtime, mtime] : [second, second + 999];
  return watch.spans.some(([start, end]) => start <= latest + CLOCK_LAG_MS && earliest <= end);
}

/**
 * Whether the file at `path` is older than the turn and was none of the saved files that the turn displaced. Only on
 * Linux does a birth time tell: elsewhere a new file can take on an old one.
 */
export function wasMovedIn(watch: Watch, path: string, displacedInodes: Set<number | undefined>): boolean {
  const info = Deno.build.os === "linux" ? lstatOrNull(path) : null, born = Number(info?.birthtime ?? 0);
  return born > 0 && born < watch.startedAt - CLOCK_LAG_MS && info!.nlink === 1 && !displacedInodes.has(info!.ino!);
}
