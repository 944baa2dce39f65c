// The Linux calls that make a tree quick to scan and to watch. Other systems do without.

const SYMBOLS = {
  inotify_init1: { parameters: ["i32"], result: "i32" },
  inotify_add_watch: { parameters: ["i32", "buffer", "u32"], result: "i32" },
  inotify_rm_watch: { parameters: ["i32", "i32"], result: "i32" },
  poll: { parameters: ["buffer", "usize", "i32"], result: "i32" },
  statfs: { parameters: ["buffer", "buffer"], result: "i32" },
  statx: { parameters: ["i32", "buffer", "i32", "u32", "buffer"], result: "i32", optional: true },
  getdents64: { parameters: ["i32", "buffer", "usize"], result: "isize", optional: true },
  open: { parameters: ["buffer", "i32"], result: "i32" },
  read: { parameters: ["i32", "buffer", "usize"], result: "isize" },
  posix_fadvise: { parameters: ["i32", "i64", "i64", "i32"], result: "i32" },
  close: { parameters: ["i32"], result: "i32" },
} as const;

export const O_NONBLOCK = 0x800, O_CLOEXEC = 0x80000, AT_SYMLINK_NOFOLLOW = 0x100;
const O_NOFOLLOW = Deno.build.arch === "aarch64" ? 0x8000 : 0x20000;

export const TYPE_BITS = 0o170000, REGULAR_FILE = 0o100000;
/** What to ask `statx` for, and where its answer has each field, in 32-bit words with the low half first. */
export const STATX = {
  BASIC_STATS: 0x7ff,
  MODE: 7,
  INODE: 8,
  SIZE: 10,
  CTIME: 24,
  CTIME_NANOSECONDS: 26,
  MTIME: 28,
  MTIME_NANOSECONDS: 30,
};

export const HAS_LIBC = Deno.build.os === "linux";

let library: Deno.DynamicLibrary<typeof SYMBOLS> | undefined;

export const libc = () => (library ??= Deno.dlopen("libc.so.6", SYMBOLS)).symbols;

// Longer than the kernel accepts, so a path that is cut off here is refused there.
const encoder = new TextEncoder(), pathBytes = new Uint8Array(4101), room = pathBytes.subarray(0, -1);

/** A path as C wants it, good until the next call. */
export function cPath(path: string): Uint8Array<ArrayBuffer> {
  pathBytes[encoder.encodeInto(path, room).written] = 0;
  return pathBytes;
}

/** A descriptor, or -1. It follows no link, and does not wait on a pipe. */
export const openToRead = (path: string): number => libc().open(cPath(path), O_NONBLOCK | O_CLOEXEC | O_NOFOLLOW);
