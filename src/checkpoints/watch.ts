// What is known about a turn that has not ended. It is saved at every step, so another process can take it up.

import { dirname } from "node:path";
import { lstatOrNull } from "../platform/paths.ts";
import type { State } from "./state.ts";

export interface Scope {
  workspace: string;
  roots: string[];
  stateDir: string;
  allowSecretFiles: boolean;
}

export interface Watch {
  turn: number;
  scope: Scope;
  /** When the roots were last scanned, if a command has called for it. */
  scannedAt?: number;
  /** The id of each root's tree at that time. A root that is too large has none. */
  trees: Record<string, string>;
  /** States newer than the trees', or not in them: the paths that file tools have touched. */
  known: Record<string, State>;
  /** The paths that a file tool is writing now. */
  writing: string[];
  /** Whether a command has run since the scan. */
  commandRan: boolean;
  /** When the agent has been at work since the scan. While it still is, the last span ends a moment from now. */
  spans: [start: number, end: number][];
}

/** The kernel stamps files by a clock that is up to one tick behind. */
const CLOCK_LAG_MS = 16;

/** The earliest and latest time at which a file may have last changed. Deno gives ctime in whole seconds only. */
function changeTime(info: Deno.FileInfo): [number, number] {
  const mtime = Number(info.mtime), second = Math.floor(Number(info.ctime) / 1000) * 1000;
  return mtime > second && mtime < second + 1000 ? [mtime, mtime] : [second, second + 999];
}

/** Whether a change at `path`, found only now, was the agent's and not the user's. */
export function isAgentsChange(watch: Watch, path: string): boolean {
  if (!watch.commandRan && !watch.writing.includes(path)) return false;
  // What was moved here with its folder keeps its old times, so the folder's tell when it came.
  for (let at = path; at !== dirname(at); at = dirname(at)) {
    const info = lstatOrNull(at);
    // A deletion leaves no time. Putting a file back overwrites nothing, so that is the safe guess.
    if (!info) return true;
    const [earliest, latest] = changeTime(info);
    if (latest + CLOCK_LAG_MS < (watch.scannedAt ?? 0) && !watch.scope.roots.includes(at)) continue;
    return watch.spans.some(([start, end]) => start <= latest + CLOCK_LAG_MS && earliest <= end);
  }
  return false;
}
