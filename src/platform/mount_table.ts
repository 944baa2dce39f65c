// Asks Linux whether anything has been mounted or unmounted, which no watch on a folder reports.

import { libc, openToRead } from "./libc.ts";

const POLLPRI = 2;

export class MountTable implements Disposable {
  readonly #fd = openToRead("/proc/self/mountinfo");

  /** Since the last call. */
  hasChanged(): boolean {
    return this.#fd < 0 || libc().poll(Int32Array.of(this.#fd, POLLPRI), 1n, 0) !== 0;
  }

  [Symbol.dispose](): void {
    libc().close(this.#fd);
  }
}
