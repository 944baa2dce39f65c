// Git follows symbolic links inside `.git`. With `COMMIT_EDITMSG` or a reflog linked to `~/.bashrc`, a commit made on the
// host would write the model's message there. This stops that. It does not stop a process that is still running from
// planting a link afterwards, so end those first.

import { join, resolve } from "node:path";
import { UserError } from "../protocol/errors.ts";
import { gitOrThrow } from "./git.ts";
import { gitRoot } from "./repository.ts";

/** People link these on purpose, and git only reads them. */
const ONLY_READ = ["hooks", "config", "info", "description"];
const TREES = ["refs", "logs", "reftable", "rr-cache"];

function findLink(folder: string, place: "top" | "objects" | "tree"): string | undefined {
  for (const { name, isSymlink, isDirectory } of Deno.readDirSync(folder)) {
    if (place === "top" && ONLY_READ.includes(name)) continue;
    if (isSymlink) return join(folder, name);
    const inner = place === "tree" || TREES.includes(name) ? "tree" : name === "objects" && "objects";
    const link = isDirectory && inner && findLink(join(folder, name), inner);
    if (link) return link;
  }
}

/** The top of the checkout that holds `folder`, once it is known that git may write in its repository. */
export async function writableRepository(folder: string): Promise<string> {
  const root = gitRoot(folder);
  if (!root) throw new UserError(`${folder} is not in a git repository. Make one with git init, and commit the files.`);
  const folders = await gitOrThrow(["rev-parse", "--git-dir", "--git-common-dir"], { cwd: root });
  for (const directory of new Set(folders.split("\n"))) {
    const link = findLink(resolve(root, directory), "top");
    if (link) throw new UserError(`${link} is a symbolic link, and git would write through it. Remove it first.`);
  }
  return root;
}
