// Asks Linux which folders have changed, so that a scan of a large tree can pass over the rest. `Deno.watchFs` will not
// do: it cannot say whether every event so far has been delivered.

import { dirname } from "node:path";
import { cPath, libc } from "./libc.ts";

const NONBLOCK = 0x800, CLOEXEC = 0x80000;
/** Every event that is a change: modify, attrib, close after writing, move, create and delete. */
const CHANGES = 0xfce;
const DONT_FOLLOW = 0x2000000, QUEUE_OVERFLOW = 0x4000;

/** ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs. A shared file system can change without this kernel knowing. */
const LOCAL_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x01021994, 0x794c7630];

export class Notifier implements Disposable {
  readonly #fd = libc().inotify_init1(NONBLOCK | CLOEXEC);
  readonly #folders = new Map<number, string>();
  readonly #localDevices = new Set<number>();
  /** False for good once a folder could not be watched, as at the system's limit on watches. */
  isComplete = this.#fd >= 0;

  /** Call it before looking into the folder, so that no change falls between the two. */
  add(folder: string, device: number): void {
    if (!this.isComplete) return;
    const { inotify_add_watch, statfs } = libc(), path = cPath(folder);
    if (!this.#localDevices.has(device)) {
      const info = new Uint32Array(64);
      if (statfs(path, info) === 0 && LOCAL_FILE_SYSTEMS.includes(info[0]!)) this.#localDevices.add(device);
    }
    const id = inotify_add_watch(this.#fd, path, CHANGES | DONT_FOLLOW);
    this.#folders.set(id, folder);
    this.isComplete = id >= 0 && this.#localDevices.has(device);
  }

  /** The folders in or below which something has changed since the last call, or undefined if that is not known. */
  take(): Set<string> | undefined {
    const changed = new Set<string>(), events = new Int32Array(4096);
    let isKnown = this.isComplete;
    for (let bytes; (bytes = Number(libc().read(this.#fd, events, BigInt(events.byteLength)))) > 0;) {
      // An event is the watch's id, a mask, a cookie, the length of a name, and the name.
      for (let at = 0; at < bytes / 4; at += 4 + events[at + 3]! / 4) {
        if (events[at + 1]! & QUEUE_OVERFLOW) isKnown = false;
        for (let path = this.#folders.get(events[at]!); path && !changed.has(path); path = dirname(path)) {
          changed.add(path);
        }
      }
    }
    return isKnown ? changed : undefined;
  }

  [Symbol.dispose](): void {
    libc().close(this.#fd);
  }
}
