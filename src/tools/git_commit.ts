import { basename, dirname, join } from "node:path";
import * as v from "valibot";
import { pathRefusal } from "../gate/paths.ts";
import { isSecretFile } from "../gate/secret_files.ts";
import { type ChangedFile, changedFiles, commitFiles } from "../git/publish_commit.ts";
import { writableRepository } from "../git/publish_guard.ts";
import { isInside, realPath } from "../platform/paths.ts";
import type { Policy } from "../protocol/policy.ts";
import { fileEffect, shownPath } from "./file_effect.ts";
import { takeRepository, textOf } from "./git_common.ts";
import type { ToolDefinition } from "./tool.ts";

const MAX_LISTED = 50;

export const gitCommit: ToolDefinition<{ message: string; paths: string[] }> = {
  name: "git_commit",
  description: "Commit the named files or folders as they are on disk, and nothing else, even if it is staged.",
  args: v.object({ message: textOf(10_000), paths: v.pipe(v.array(textOf(4096)), v.minLength(1), v.maxLength(200)) }),
  summary: ({ paths }) => paths.join(" "),
  plan({ message, paths }, context) {
    const { policy } = context;
    // Git commits a link itself, not what it leads to.
    const effects = paths.map((path) => fileEffect("read", path, policy))
      .map((effect) => ({ ...effect, path: join(realPath(dirname(effect.given)), basename(effect.given)) }));
    const named = effects.map(({ path }) => path);
    const list = (files: ChangedFile[]) =>
      files.slice(0, MAX_LISTED).map(({ path }) => `\n  ${shownPath(path, policy)}`).join("") +
      (files.length > MAX_LISTED ? `\n  and ${files.length - MAX_LISTED} more` : "");
    const choose = async (root: string) => {
      const changed = await changedFiles(root, named);
      const { files = [], leftOut = [] } = Object.groupBy(
        changed,
        ({ path }) => mayCommit(path, named, policy) ? "files" : "leftOut",
      );
      const note = leftOut.length ? `\nLeft out, as secret or restricted by a rule:${list(leftOut)}` : "";
      if (files.length === 0) throw new Error(`Nothing to commit in those paths. Check them with git status.${note}`);
      return { files, leftOut, listing: list(files) + note };
    };
    return {
      effects: [...effects, { kind: "git", action: "commit", detail: message.split("\n", 1)[0]! }],
      async preview() {
        const { listing } = await choose(await writableRepository(policy.workspace));
        return { kind: "text", text: `${message}\n\nFiles:${listing}` };
      },
      async run() {
        const root = await takeRepository(context), { files, leftOut, listing } = await choose(root);
        return { text: `Committed ${await commitFiles(root, message, files, leftOut)}:${listing}` };
      },
    };
  },
};

/** `allow_secret_files` lets the model read a secret, which is no leave to put it in history. */
function mayCommit(path: string, named: string[], policy: Policy): boolean {
  const approved = named.findLast((folder) => isInside(path, folder));
  return !isSecretFile(path) && !pathRefusal("read", path, policy, approved) &&
    !pathRefusal("write", path, policy, path);
}
