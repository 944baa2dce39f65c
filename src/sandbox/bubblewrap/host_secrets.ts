// What the folders that a Linux sandbox shows may hold and a command must not reach.

import { lstatOrNull } from "../../platform/paths.ts";
import { isInAny, resolved } from "../places.ts";
import { systemShell } from "../process_tree.ts";

/** The sockets in `folders` that programs on the host listen on. A read-only mount does not stop a connection. */
export function hostSockets(folders: string[]): string[] {
  const bound = new Set(Deno.readTextFileSync("/proc/net/unix").match(/(?<= )\/.*/g));
  // Nearly all of them are in these two, by their real names.
  const candidates = [...bound].filter((path) => isInAny(path, folders) || !/^\/(run|tmp)\//.test(path));
  return candidates.map(resolved).filter((path) => isInAny(path, folders) && lstatOrNull(path)?.isSocket);
}

/** Root without capabilities still owns /etc/shadow and the host's keys, so it is shown only what anyone may read. */
export async function rootOnlySettings(): Promise<string[]> {
  if (Deno.uid() !== 0) return [];
  const found = await systemShell("find /etc/ -xdev ! -type l ! -perm -004 -prune -print0");
  return found.split("\0").filter(Boolean).map(resolved);
}
