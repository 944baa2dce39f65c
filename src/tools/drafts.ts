// A write is put together in a draft beside its file, then renamed. If Hubble is killed in between, it cannot remove
// the draft, so a small shell waits for Hubble's end and does. Windows has no such shell, and may keep a draft.

import { dirname, join } from "node:path";

/** It collects a folder a line until its input closes. `$0` is how this process's drafts begin. */
const SWEEP = `while IFS= read -r folder; do set -- "$@" "$folder"; done
for folder; do for draft in "$folder/$0"*; do [ -f "$draft" ] && command -p rm -f -- "$draft"; done; done`;

let drafts: { prefix: string; count: number; folders: Set<string>; sweeper?: WritableStreamDefaultWriter } | undefined;

/** An unused name beside `path`. Whatever has that name when Hubble ends is removed. */
export async function draftFor(path: string): Promise<string> {
  drafts ??= { prefix: `.hubble-draft-${crypto.randomUUID().slice(0, 8)}-`, count: 0, folders: new Set() };
  const folder = dirname(path);
  if (Deno.build.os !== "windows" && !drafts.folders.has(folder)) {
    drafts.folders.add(folder);
    try {
      drafts.sweeper ??= startSweeper(drafts.prefix);
      await drafts.sweeper.write(new TextEncoder().encode(`${folder}\n`));
    } catch { /* The write is as safe without it. */ }
  }
  return join(folder, drafts.prefix + drafts.count++);
}

function startSweeper(prefix: string): WritableStreamDefaultWriter {
  // In a session of its own, it survives a signal to Hubble's process group. It shares stderr, so that a caller who
  // waits for Hubble's output to close also waits for the sweep.
  const child = new Deno.Command("/bin/sh", {
    args: ["-c", SWEEP, prefix],
    cwd: "/",
    clearEnv: true,
    detached: true,
    stdin: "piped",
    stdout: "null",
    stderr: "inherit",
  }).spawn();
  child.unref();
  return child.stdin.getWriter();
}
