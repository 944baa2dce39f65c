import { AT_SYMLINK_NOFOLLOW, cPath, HAS_LIBC, libc, STATX } from "./libc.ts";
import { lstatOrNull } from "./paths.ts";

const AT_FDCWD = -100;
const words = new Uint32Array(64);

/** Differs once a file has changed, even if its mtime was set back. Off Linux, that can hide a change for a second. */
export function changeStamp(path: string): string {
  const statx = HAS_LIBC && libc().statx, { BASIC_STATS, INODE, SIZE, CTIME, CTIME_NANOSECONDS } = STATX;
  if (!statx) {
    const info = lstatOrNull(path);
    return info ? [info.ino, info.size, info.mtime?.getTime(), info.ctime?.getTime()].join() : "";
  }
  if (statx(AT_FDCWD, cPath(path), AT_SYMLINK_NOFOLLOW, BASIC_STATS, words) !== 0) return "";
  return [INODE, SIZE, CTIME, CTIME_NANOSECONDS].map((field) => words[field]).join();
}
