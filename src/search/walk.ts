// Runs ripgrep over a folder, the same way for every caller: ignore files hold, hidden files count but `.git` does not,
// links are not followed, and the user's ripgrep config is not read.

import { dirname, join } from "node:path";
import { lstatOrNull } from "../platform/paths.ts";
import { ripgrepPath } from "./ripgrep.ts";

// `--no-messages` keeps the names of unreadable files out of errors.
const ALWAYS = ["--no-config", "--no-messages", "--hidden", "--glob=!.git", "--null", "--path-separator=/"];

export interface Walk {
  folder: string;
  /** One file to search alone: its name in the folder, or a handle, which is closed after. */
  only?: string | Deno.FsFile;
  args: string[];
  stateDir: string;
  signal?: AbortSignal;
}

/** Ripgrep's output, split at each NUL, in batches. A name starts with `./`. Leaving the loop ends the search. */
export async function* walk({ folder, only = "", args, stateDir, signal }: Walk): AsyncGenerator<string[]> {
  // Inside a repository that flag would also let a `.gitignore` above it hide its files.
  const ignoring = isInRepository(folder) ? [] : ["--no-require-git"];
  const program = await ripgrepPath(stateDir);
  signal?.throwIfAborted();
  await using child = new Deno.Command(program, {
    args: [...ALWAYS, ...ignoring, ...args, "--", typeof only === "string" ? `./${only}` : "-"],
    cwd: folder,
    stdin: typeof only === "string" ? "null" : "piped",
    stdout: "piped",
    stderr: "piped",
    signal,
  }).spawn();
  // Ripgrep stops reading once it has enough.
  if (typeof only !== "string") only.readable.pipeTo(child.stdin).catch(() => {});
  const complaint = child.stderr.text();
  const decoder = new TextDecoder();
  let rest = "";
  for await (const bytes of child.stdout) {
    const fields = (rest + decoder.decode(bytes, { stream: true })).split("\0");
    rest = fields.pop()!;
    yield fields;
  }
  const status = await child.status;
  signal?.throwIfAborted();
  // Status 2 with nothing said means that some file could not be read. What was found still stands.
  if (status.signal || (status.code > 1 && await complaint)) {
    throw new Error((await complaint).replace(/^rg: /, "").trim() || `ripgrep was ended by ${status.signal}.`);
  }
  if (rest) yield [rest];
}

function isInRepository(folder: string): boolean {
  return lstatOrNull(join(folder, ".git")) !== null || (dirname(folder) !== folder && isInRepository(dirname(folder)));
}
