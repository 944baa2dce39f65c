// Named pipes between the host and the shells in a sandbox, a pair for each command. The sandbox sees their folder
// read-only, so it cannot swap one for a link.

import { join } from "node:path";
import { close } from "../egress/wire.ts";
import { systemShell } from "../process_tree.ts";
import { within } from "../spawn.ts";

/** Each holds a thread of Deno's small pool while it waits for output. */
const MAX_PAIRS = 20;
/** What an empty pipe always takes without waiting. */
const PIPE_BYTES = 4096;

export class PipePair {
  #buffer = new Uint8Array(65536);
  #files!: Promise<[Deno.FsFile, Deno.FsFile]>;
  #isOpen = false;
  readonly paths: [input: string, output: string];

  constructor(folder: string, readonly number: number) {
    this.paths = [join(folder, `${number}.in`), join(folder, `${number}.out`)];
  }

  /** Starts opening both, which waits until a shell has opened the other ends. */
  open(): void {
    this.#isOpen = false;
    this.#files = Promise.all([Deno.open(this.paths[0], { write: true }), Deno.open(this.paths[1], { read: true })]);
    this.#files.then(() => this.#isOpen = true, () => {});
  }

  /** Sends `text` and passes on the answer, until every process has let go of the pipe. */
  async exchange(text: string, onBytes: (bytes: Uint8Array) => void): Promise<void> {
    if (!this.#isOpen && !await within(5000, this.#files)) return this.abandon();
    const [input, output] = await this.#files, bytes = new TextEncoder().encode(text);
    try {
      let done = input.writeSync(bytes.subarray(0, PIPE_BYTES));
      while (done < bytes.length) done += await input.write(bytes.subarray(done));
      input.close();
      for (let size; (size = await output.read(this.#buffer));) onBytes(this.#buffer.subarray(0, size));
      output.close();
    } catch {
      [input, output].forEach(close);
    }
  }

  /** For when the shell will never come: stands in for it, so that opening ends. */
  async abandon(): Promise<void> {
    const standIns = this.paths.map((path) => Deno.openSync(path, { read: true, write: true }));
    [...await this.#files, ...standIns].forEach(close);
  }
}

export class PipePool {
  #free: PipePair[] = [];
  #count = 0;

  constructor(readonly folder: string) {
    Deno.mkdirSync(folder);
  }

  async take(): Promise<PipePair> {
    const free = this.#free.pop();
    if (free) return free;
    if (this.#count === MAX_PAIRS) {
      throw new Error(`${MAX_PAIRS} commands are still running, which is the limit. Stop a job.`);
    }
    const pair = new PipePair(this.folder, this.#count++);
    await systemShell('mkfifo "$@"', ...pair.paths);
    return pair;
  }

  give(pair: PipePair): void {
    this.#free.push(pair);
  }
}
