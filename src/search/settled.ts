// Ripgrep opens files by name, on the host. A background command could swap in a link just then, and have it read what
// the sandbox hides. Making or moving anything sets its change time, which no program can put back, so this tells which
// results need a second look. It misses a swap on a disk whose clock is coarse or behind, such as FAT or NFS.

import { dirname } from "node:path";
import { lstatOrNull } from "../platform/paths.ts";

/** Deno gives change times in whole seconds, and the kernel's clock for them lags by a tick. */
const SLACK_MS = 1020;

/** Whether `path`, and each folder between it and `root`, is no link and has stood still since `time`. */
export function isSettled(path: string, root: string, time: number): boolean {
  // The file comes first: a folder that is checked later vouches for the way to it.
  for (; path !== root && path !== dirname(path); path = dirname(path)) {
    const info = lstatOrNull(path);
    if (!info?.ctime || info.isSymlink || info.ctime.getTime() >= time - SLACK_MS) return false;
  }
  return true;
}
