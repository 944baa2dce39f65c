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
  #mark?: { text: string; written: Promise<unknown>; onRead(): void };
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
      for (let size; (size = await output.read(this.#buffer));) {
        const chunk = this.#buffer.subarray(0, size);
        const at = this.#mark ? new TextDecoder("latin1").decode(chunk).indexOf(this.#mark.text) : -1;
        onBytes(at < 0 ? chunk : chunk.subarray(0, at));
        if (at >= 0) this.#mark!.onRead();
        if (at >= 0) this.#mark = undefined;
      }
    } catch { /* The shell was killed before it had read its command. */ }
    await this.#mark?.written;
    this.#mark = undefined;
    this.close();
  }

  /** Resolves when all that is now in the output pipe has been passed on, by sending a mark after it. */
  catchUp(): Promise<void> {
    return new Promise((onRead) => {
      const text = crypto.randomUUID(), file = Deno.openSync(this.paths[1], { read: true, write: true });
      const written = file.write(new TextEncoder().encode(text)).catch(() => {}).finally(() => file.close());
      this.#mark = { text, written, onRead };
    });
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
