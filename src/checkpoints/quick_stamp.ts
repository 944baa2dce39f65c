import { cPath, libc } from "./libc.ts";
import { stamp } from "./state.ts";

const AT_FDCWD = -100, AT_SYMLINK_NOFOLLOW = 0x100, STATX_BASIC_STATS = 0x7ff;

// Where `struct statx` has each field, in 32-bit words. A stamp needs only their low halves.
const MODE = 7, INODE = 8, SIZE = 10, CTIME = 24, MTIME = 28, MTIME_NANOSECONDS = 30;
const words = new Uint32Array(64);

/** What `stampOf(Deno.lstatSync(path))` gives, without the cost of building its object. Undefined on failure. */
export function quickStamp(path: string): number | undefined {
  if (libc().statx?.(AT_FDCWD, cPath(path), AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS, words) !== 0) return undefined;
  const mtime = words[MTIME]! * 1000 + Math.floor(words[MTIME_NANOSECONDS]! / 1e6);
  return stamp(mtime, words[CTIME]!, words[SIZE]!, words[INODE]!, words[MODE]! & 0xffff);
}
