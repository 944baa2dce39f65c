// Named pipes between the host and the shells in a sandbox, a pair for each command. The sandbox sees their folder
// read-only, so it cannot swap one for a link.

import { join } from "node:path";
import { close } from "../egress/wire.ts";
import { systemShell } from "../process_tree.ts";

/** Each holds a thread of Deno's small pool while it waits for output. */
const MAX_PAIRS = 20;
/** What an empty pipe always takes without waiting. */
const PIPE_BYTES = 4096;

export class PipePair {
  #buffer = new Uint8Array(65536);
  #ends: Deno.FsFile[] = [];
  #standIns: Deno.FsFile[] = [];
  readonly paths: [input: string, output: string];

  constructor(folder: string, readonly number: number) {
    this.paths = [join(folder, `${number}.in`), join(folder, `${number}.out`)];
  }

  /** Opening a pipe waits for its other end, so stand-ins hold that until `handOver`. */
  open(): void {
    this.#standIns = this.paths.map((path) => Deno.openSync(path, { read: true, write: true }));
    this.#ends = [Deno.openSync(this.paths[0], { write: true }), Deno.openSync(this.paths[1], { read: true })];
  }

  /** Call when the shell has opened its ends, or never will. */
  handOver(): void {
    this.#standIns.splice(0).forEach(close);
  }

  /** Sends `text` and passes on the answer, until every process has let go of the pipe. */
  async exchange(text: string, onBytes: (bytes: Uint8Array) => void): Promise<void> {
    const [input, output] = this.#ends as [Deno.FsFile, Deno.FsFile], bytes = new TextEncoder().encode(text);
    try {
      let done = input.writeSync(bytes.subarray(0, PIPE_BYTES));
      while (done < bytes.length) done += await input.write(bytes.subarray(done));
      this.#ends.shift()!.close();
      for (let size; (size = await output.read(this.#buffer));) onBytes(this.#buffer.subarray(0, size));
    } catch { /* The shell was killed before it had read its command. */ }
    this.close();
  }

  close(): void {
    this.#ends.splice(0).forEach(close);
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
