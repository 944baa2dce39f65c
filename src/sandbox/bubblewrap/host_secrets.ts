// What the folders that a Linux sandbox shows may hold and a command must not reach.

import { dirname } from "node:path";
import { lstatOrNull, realPath } from "../../platform/paths.ts";
import { isInAny } from "../places.ts";
import { SYSTEM_PATH } from "../process_tree.ts";

/** The sockets in `folders` that programs on the host listen on. A read-only mount does not stop a connection. */
export function hostSockets(folders: string[]): string[] {
  const bound = new Set(Deno.readTextFileSync("/proc/net/unix").match(/(?<= )\/.*/g));
  // Nearly all of them are in these two, by their real names.
  const candidates = [...bound].filter((path) => isInAny(path, folders) || !/^\/(run|tmp)\//.test(dirname(path) + "/"));
  return candidates.map((path) => realPath(path)).filter((path) =>
    isInAny(path, folders) && lstatOrNull(path)?.isSocket
  );
}

/** Root without capabilities still owns /etc/shadow and the host's keys, so it is shown only what anyone may read. */
export async function rootOnlySettings(): Promise<string[]> {
  if (Deno.uid() !== 0) return [];
  const args = ["-c", "find /etc/ -xdev ! -type l ! -perm -004 -prune -print0"];
  const { stdout } = await new Deno.Command("/bin/sh", { args, env: { PATH: SYSTEM_PATH } }).output();
  return new TextDecoder().decode(stdout).split("\0").filter(Boolean).map((path) => realPath(path));
}
