// Following one child process to its exit.

import type { CommandRequest } from "./sandbox.ts";

/** How long output may lag behind the exit on a busy machine. It is waited out only if a child holds the pipe. */
const DRAIN_MS = 400;

/**
 * Passes on the output of a command until it has exited. What its children write later is read and dropped. `catchUp`
 * resolves once all that is in the pipe has been read, where that can be known.
 */
export async function follow(
  request: CommandRequest,
  status: Promise<number>,
  read: (onBytes: (bytes: Uint8Array) => void) => Promise<unknown>,
  catchUp?: () => Promise<unknown>,
): Promise<number> {
  let isOver = false;
  const ended = read((bytes) => isOver || request.onOutput(bytes)).then(() => true, () => true);
  const code = await status;
  if (!await within(catchUp ? 10 : DRAIN_MS, ended) && catchUp) {
    await within(5000, Promise.race([ended, catchUp()])).catch(() => {});
  }
  isOver = true;
  return code;
}

/** What `promise` resolves to, or undefined if that takes longer than `ms`. */
export function within<T>(ms: number, promise: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), Math.min(ms, 2 ** 31 - 1));
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Reads into one buffer, so that a flood makes no garbage. */
export async function pump(stream: ReadableStream<Uint8Array>, onBytes: (bytes: Uint8Array) => void): Promise<void> {
  const reader = stream.getReader({ mode: "byob" });
  for (let buffer = new ArrayBuffer(65536);;) {
    const { value, done } = await reader.read(new Uint8Array(buffer));
    if (done) return;
    onBytes(value);
    buffer = value.buffer;
  }
}

/** Starts a program with no terminal and no input. On POSIX it leads a new session and process group. */
export function spawn(
  [program, ...args]: [string, ...string[]],
  options: Deno.CommandOptions,
  request: CommandRequest,
) {
  const child = new Deno.Command(program, {
    args,
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
    detached: Deno.build.os !== "windows",
    ...options,
  }).spawn();
  const read = (onBytes: (bytes: Uint8Array) => void) =>
    Promise.all([pump(child.stdout, onBytes), pump(child.stderr, onBytes)]);
  return { pid: child.pid, code: follow(request, child.status.then(({ code }) => code), read) };
}
