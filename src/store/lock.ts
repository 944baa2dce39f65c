import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { messageOf, UserError } from "../protocol/errors.ts";

/**
 * Takes the right to drive a session, or returns null if it is taken. It is the operating system's lock on an empty
 * file, so it ends with the process however that ends, and holds between containers that share the state folder.
 * The file stays until the session is deleted: removing it sooner would let two processes lock two files.
 */
export function tryLockSession(home: string, id: string): Disposable | null {
  let file: DatabaseSync | undefined;
  try {
    Deno.mkdirSync(join(home, "locks"), { recursive: true, mode: 0o700 });
    const held = file = new DatabaseSync(lockPath(home, id));
    // The short wait rides out a process that only looks whether the session is running.
    held.exec("PRAGMA busy_timeout = 50; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return { [Symbol.dispose]: () => held.close() };
  } catch (error) {
    file?.close();
    if (messageOf(error).includes("locked")) return null;
    throw new UserError(`Cannot lock session ${id} in ${home}: ${messageOf(error)}.`, 1);
  }
}

export function lockSession(home: string, id: string): Disposable {
  const lock = tryLockSession(home, id);
  if (lock) return lock;
  throw new UserError(
    `Session ${id} is open in another Hubble process. Close that one, or continue a copy with --fork.`,
  );
}

export function lockPath(home: string, id: string): string {
  return join(home, "locks", id);
}
