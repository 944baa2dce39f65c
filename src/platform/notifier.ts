// Asks Linux what has changed in some folders. `Deno.watchFs` will not do: it cannot say whether every event so far has
// been delivered.

import { cPath, libc, O_CLOEXEC, O_NONBLOCK } from "./libc.ts";

/** Attributes, moving, creating and deleting. */
export const ENTRY_CHANGES = 0xfc4;
/** Those, and writing. */
export const ALL_CHANGES = ENTRY_CHANGES | 0xa;
const ATTRIBUTES = 0x4, DONT_FOLLOW = 0x2000000, QUEUE_OVERFLOW = 0x4000;

/** ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs. A shared file system can change without this kernel knowing. */
const LOCAL_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x01021994, 0x794c7630];

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** How many folders all of the user's programs together may watch. */
export function watchLimit(): number {
  try {
    return Number(Deno.readTextFileSync("/proc/sys/fs/inotify/max_user_watches"));
  } catch {
    return 0;
  }
}

export class Notifier implements Disposable {
  readonly #fd = libc().inotify_init1(O_NONBLOCK | O_CLOEXEC);
  /** A watch stays with its folder through a move, so a path's latest watch and a watch's latest path are kept apart. */
  readonly #folders = new Map<number, string>();
  readonly #watches = new Map<string, number>();
  readonly #localDevices = new Set<number>();
  readonly #events = new Int32Array(4096);
  /** False for good once `add` could not watch a folder, as at the system's limit on watches. */
  isComplete = this.#fd >= 0;

  constructor(private readonly mask: number) {}

  /**
   * Call it before looking into the folder, so that no change falls between the two. Returns whether this very folder
   * was already watched under this path.
   */
  add(folder: string, device: number): boolean {
    if (!this.isComplete) return false;
    const id = this.#watch(folder, device);
    const wasWatched = this.#watches.get(folder) === id && this.#folders.get(id) === folder;
    this.#folders.set(id, folder);
    this.#watches.set(folder, id);
    this.isComplete = id >= 0;
    return wasWatched;
  }

  /** For a caller that can do without. It does not take over a folder that is watched under another path. */
  tryAdd(folder: string, device: number): boolean {
    const id = this.#watch(folder, device);
    if (id < 0 || this.#folders.has(id)) return false;
    this.#folders.set(id, folder);
    this.#watches.set(folder, id);
    return true;
  }

  remove(folder: string): void {
    const id = this.#watches.get(folder);
    if (id === undefined) return;
    libc().inotify_rm_watch(this.#fd, id);
    this.#watches.delete(folder);
    this.#folders.delete(id);
  }

  /**
   * Reports each change since the last call, and returns whether that was all. A folder's own has an empty name.
   * `isSameFile` means that only a mode, an owner or a time has changed.
   */
  take(onChange: (folder: string, name: string, isSameFile: boolean) => void): boolean {
    const events = this.#events;
    let isKnown = this.isComplete;
    for (let bytes; (bytes = Number(libc().read(this.#fd, events, BigInt(events.byteLength)))) > 0;) {
      // An event is the watch's id, a mask, a cookie, the length of a name, and the name, padded with NULs.
      for (let at = 0, end; at < bytes / 4; at = end) {
        end = at + 4 + events[at + 3]! / 4;
        const folder = this.#folders.get(events[at]!), mask = events[at + 1]!;
        if (mask & QUEUE_OVERFLOW) isKnown = false;
        if (!folder) continue;
        onChange(folder, decoder.decode(events.subarray(at + 4, end)).replace(/\0+$/, ""), (mask & ATTRIBUTES) !== 0);
      }
    }
    return isKnown;
  }

  [Symbol.dispose](): void {
    libc().close(this.#fd);
  }

  /** The watch's id, or -1. */
  #watch(folder: string, device: number): number {
    const { inotify_add_watch, statfs } = libc(), path = cPath(folder);
    if (!this.#localDevices.has(device)) {
      const info = new Uint32Array(64);
      if (statfs(path, info) !== 0 || !LOCAL_FILE_SYSTEMS.includes(info[0]!)) return -1;
      this.#localDevices.add(device);
    }
    return inotify_add_watch(this.#fd, path, this.mask | DONT_FOLLOW);
  }
}
