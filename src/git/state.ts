import { join } from "node:path";
import { lstatOrNull } from "../platform/paths.ts";
import { printable } from "../text/printable.ts";
import { currentBranch, gitDirectory, gitRoot } from "./repository.ts";

/** What git leaves in its folder while an operation waits for the user. */
const UNDER_WAY = {
  MERGE_HEAD: "merge",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  BISECT_LOG: "bisect",
};

/** About 1,000 files. `git status` looks at each one, and the first request waits for it. */
const MAX_INDEX_BYTES = 100_000;

const MAX_LISTED = 15;

/** Lines of `git status --short`, or null where they cannot be had quickly. */
async function changes(workspace: string, directory: string, waitMs: number): Promise<string[] | null> {
  if ((lstatOrNull(join(directory, "index"))?.size ?? 0) > MAX_INDEX_BYTES) return null;
  const { git } = await import("./git.ts");
  // A partial clone would otherwise call on its remote for what it lacks.
  const options = { cwd: workspace, signal: AbortSignal.timeout(waitMs), env: { GIT_ALLOW_PROTOCOL: "" } };
  const result = await git(["status", "--short", "--no-branch", "--no-renames", "--", "."], options).catch(() => null);
  return result?.code === 0 ? result.stdout.split("\n").filter(Boolean) : null;
}

/** A few lines on the repository for the system prompt. Changed files are left out if git takes over `waitMs`. */
export async function describeGit(workspace: string, waitMs = 250): Promise<string> {
  const root = gitRoot(workspace), directory = root && gitDirectory(root);
  if (!directory) return "Git: not a repository.";
  const branch = currentBranch(workspace);
  const operation = Object.entries(UNDER_WAY).find(([name]) => lstatOrNull(join(directory, name)))?.[1];
  const head = `Git: ${branch ? `on branch ${printable(branch)}` : "no branch checked out"}` +
    (operation ? `, with a ${operation} under way` : "");
  const changed = await changes(workspace, directory, waitMs);
  if (!changed) return `${head}. Run git status to see uncommitted changes.`;
  if (changed.length === 0) return `${head}, clean when the session started.`;
  const more = changed.length > MAX_LISTED ? [`and ${changed.length - MAX_LISTED} more`] : [];
  const listed = changed.slice(0, MAX_LISTED).map((line) => printable(line.slice(0, 100)));
  return [`${head}. Uncommitted when the session started:`, ...listed, ...more].join("\n");
}
