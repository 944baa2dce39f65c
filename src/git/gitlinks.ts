// Reads an index that a command may have forged. Git does so in an empty repository of Hubble's, so that nothing else
// which the command left can run, or make it fail.

import { basename, join } from "node:path";
import { readPlainFile } from "../platform/plain_file.ts";
import { UserError } from "../protocol/errors.ts";
import { spawnGit } from "./spawn.ts";

export interface Index {
  path: string;
  /** The files that a split index builds on. */
  shared: string[];
  format: "sha1" | "sha256";
}

const LIMIT_MS = 30_000;

/** The submodules in the output of `ls-files --stage -z`. Git goes by the type bits of a mode alone. */
export function gitlinksIn(listing: string): string[] {
  return Array.from(listing.matchAll(/(?:^|\0)16\d{4} [^\t]*\t([^\0]*)/g), ([, path]) => path!);
}

function emptyRepository(directory: string, { shared, format }: Index): void {
  for (const name of ["objects", "refs"]) Deno.mkdirSync(join(directory, name));
  Deno.writeTextFileSync(join(directory, "HEAD"), "ref: refs/heads/main\n");
  const config = `[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = ${format}\n`;
  Deno.writeTextFileSync(join(directory, "config"), config);
  // Copies, since git touches the one that it reads.
  for (const file of shared) {
    try {
      Deno.writeFileSync(join(directory, basename(file)), readPlainFile(file, Deno.lstatSync(file)));
    } catch { /* It has expired, or else git will miss it. */ }
  }
}

/**
 * The paths that git takes for submodules, or null if the index is at fault for its not reading them. A git that is
 * missing or broken finds none. The work is done in a new folder in `scratch`.
 */
export async function gitlinks(index: Index, cwd: string, scratch: string): Promise<string[] | null> {
  const directory = Deno.makeTempDirSync({ dir: scratch });
  const list = async (path: string) => {
    const env = { GIT_DIR: directory, GIT_WORK_TREE: cwd, GIT_INDEX_FILE: path };
    const signal = AbortSignal.timeout(LIMIT_MS);
    const result = await spawnGit(["ls-files", "--stage", "-z"], [], { cwd, env, signal })
      .catch((error) => signal.aborted || error instanceof UserError ? null : Promise.reject(error));
    return result?.code === 0 ? gitlinksIn(result.stdout) : null;
  };
  try {
    emptyRepository(directory, index);
    return await list(index.path) ?? (await list(join(directory, "none")) ? null : []);
  } finally {
    Deno.removeSync(directory, { recursive: true });
  }
}
