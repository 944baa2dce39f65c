// What a sandbox mounts over a hidden path.

import { join } from "node:path";
import { lstatOrNull } from "../platform/paths.ts";

/** It is a comment to most formats, so a program that loads `.env` starts with no values instead of crashing. */
const NOTICE = "# Hidden by Hubble's sandbox: this file is secret or under a deny rule.\n";

/**
 * A folder gets one that cannot be entered. A file gets the notice, cut or padded to the file's size and with its
 * executable bit: git takes a difference in either for a change without looking further.
 */
export function maskFor(path: string, scratch: string): string {
  const info = lstatOrNull(path), size = info?.isFile ? info.size : 0, mode = (info?.mode ?? 0) & 0o100 ? 0o555 : 0o444;
  const mask = join(scratch, info?.isDirectory ? "mask" : `mask-${size}-${mode}`);
  if (lstatOrNull(mask)) return mask;
  if (info?.isDirectory) Deno.mkdirSync(mask, { mode: 0 });
  else {
    Deno.writeTextFileSync(mask, NOTICE.padEnd(Math.min(size, 65536), "\n"));
    Deno.truncateSync(mask, size);
    if (Deno.build.os !== "windows") Deno.chmodSync(mask, mode);
  }
  return mask;
}
