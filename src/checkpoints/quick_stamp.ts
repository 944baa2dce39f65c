import {
  AT_SYMLINK_NOFOLLOW,
  cPath,
  HAS_LIBC,
  libc,
  O_CLOEXEC,
  REGULAR_FILE,
  STATX,
  TYPE_BITS,
} from "../platform/libc.ts";
import { stamp } from "./state.ts";

const O_PATH = 0x200000;
const { BASIC_STATS, MODE, INODE, SIZE, CTIME, MTIME, MTIME_NANOSECONDS } = STATX;
const words = new Uint32Array(64);

/**
 * For each regular file among `names`, what `stampOf(Deno.lstatSync(path))` gives, without the cost of building that
 * object or of walking the whole path. Anything else has no stamp here, nor has anything on other systems.
 */
export function quickStamps(folder: string, names: string[]): (number | undefined)[] {
  if (!HAS_LIBC) return [];
  const { open, statx, close } = libc(), fd = open(cPath(folder), O_PATH | O_CLOEXEC);
  if (fd < 0) return [];
  const stamps = names.map((name) => {
    if (statx?.(fd, cPath(name), AT_SYMLINK_NOFOLLOW, BASIC_STATS, words) !== 0) return undefined;
    if ((words[MODE]! & TYPE_BITS) !== REGULAR_FILE) return undefined;
    const mtime = words[MTIME]! * 1000 + Math.floor(words[MTIME_NANOSECONDS]! / 1e6);
    return stamp(mtime, words[CTIME]!, words[SIZE]!, words[INODE]!, words[MODE]! & 0xffff);
  });
  close(fd);
  return stamps;
}
