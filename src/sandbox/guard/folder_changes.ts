// Tells which folders have changed, without listing them. Linux reports on those that it watches. Any other is polled, at
// about 6 µs apiece.

import { dirname, join } from "node:path";
import { HAS_LIBC } from "../../platform/libc.ts";
import { MountTable } from "../../platform/mount_table.ts";
import { ENTRY_CHANGES, Notifier, watchLimit } from "../../platform/notifier.ts";
import { lstatOrNull } from "../../platform/paths.ts";

export interface ChangeListener {
  /** Something at this path has changed. Unless it `isSameFile`, all that was known below it is out of date. */
  at(path: string, isSameFile: boolean): void;
  /** Any of this folder's entries may have. */
  within(folder: string): void;
}

/** How many folders are polled each time, and how many only to be thorough. */
export interface Polling {
  always: number;
  putOff: number;
}

const identity = (info: Deno.FileInfo | null) => info?.isDirectory ? `${info.dev}-${info.ino}` : "";

/**
 * A command cannot set ctime, as it can mtime. Deno gives it in whole seconds and FAT in twos, so a second change within
 * that time would not show.
 */
function stampOf(info: Deno.FileInfo): number {
  const changed = Number(info.ctime ?? info.mtime);
  return Date.now() - changed > 2000 ? changed : NaN;
}

/** Polling no more than these takes too little time to put off. */
const FEW = 256;

export class FolderChanges implements Disposable {
  #notifier = HAS_LIBC ? new Notifier(ENTRY_CHANGES) : undefined;
  #mounts = HAS_LIBC ? new MountTable() : undefined;
  #identities = new Map<string, string>();
  /** The stamps of the polled folders. Those that hold no secrets can wait. */
  #polled = new Map<string, number>();
  #canWait = new Map<string, number>();

  /** The user's editor and dev server draw on the same limit, so it takes a quarter at most. */
  constructor(private readonly roots: string[], private readonly maxWatches = watchLimit() / 4) {}

  [Symbol.dispose](): void {
    this.#notifier?.[Symbol.dispose]();
    this.#mounts?.[Symbol.dispose]();
    this.#notifier = this.#mounts = undefined;
  }

  get polling(): Polling {
    return { always: this.#polled.size, putOff: this.#canWait.size > FEW ? this.#canWait.size : 0 };
  }

  /** Call it before listing the folder. */
  follow(folder: string, info: Deno.FileInfo, canWait: boolean): void {
    if (this.#isWatched(folder)) return;
    const polled = canWait ? this.#canWait : this.#polled;
    const watches = this.#identities.size - this.#polled.size - this.#canWait.size;
    // Only its parent's watch says for sure that a folder has been replaced.
    const mayWatch = watches < this.maxWatches / (canWait ? 2 : 1) &&
      (this.#isWatched(dirname(folder)) || this.roots.includes(folder));
    this.#identities.set(folder, identity(info));
    if (mayWatch && this.#notifier?.tryAdd(folder, info.dev)) polled.delete(folder);
    else polled.set(folder, stampOf(info));
  }

  drop(folder: string): void {
    this.#notifier?.remove(folder);
    for (const map of [this.#identities, this.#polled, this.#canWait]) map.delete(folder);
  }

  /** Reports all that has changed since the last call. */
  take(isThorough: boolean, { at, within }: ChangeListener): void {
    const isKnown = this.#notifier?.take((folder, name, isSameFile) => at(join(folder, name), isSameFile));
    if (isKnown === false) this.roots.filter((root) => this.#isWatched(root)).forEach((root) => at(root, false));
    const isSame = (folder: string, info: Deno.FileInfo | null) => identity(info) === this.#identities.get(folder);
    for (const folder of this.#mounts?.hasChanged() ? this.#identities.keys() : this.roots) {
      if (this.#isWatched(folder) && !isSame(folder, lstatOrNull(folder))) at(folder, false);
    }
    for (const polled of isThorough || !this.polling.putOff ? [this.#polled, this.#canWait] : [this.#polled]) {
      for (const [folder, stamp] of polled) {
        const info = lstatOrNull(folder);
        if (!isSame(folder, info)) at(folder, false);
        else if (stampOf(info!) !== stamp) within(folder);
      }
    }
  }

  #isWatched(folder: string): boolean {
    return this.#identities.has(folder) && !this.#polled.has(folder) && !this.#canWait.has(folder);
  }
}
