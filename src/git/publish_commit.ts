// Branches and commits made on the host. Names, paths and messages reach git as data, never as options or patterns.

import { join, relative } from "node:path";
import { UserError } from "../protocol/errors.ts";
import { git, gitOrThrow } from "./git.ts";

/** Keeps a partial clone from calling on its remote. */
export const OFFLINE = { GIT_ALLOW_PROTOCOL: "" };

/** Git compares each path with every other, and a longer list is more likely a build folder than a change. */
const MAX_FILES = 2000;

/** Git would take some of these as a name, and later read them as an option, a refspec or another ref. */
const MISLEADING_NAME = /^[-+]|^(refs|heads|tags|remotes)\/|^(@|(\w+_)?HEAD)$|[\p{Cc}\p{Cf}]/iu;

export async function isBranchName(name: string, cwd: string): Promise<boolean> {
  if (name.length > 200 || MISLEADING_NAME.test(name)) return false;
  return (await git(["check-ref-format", `refs/heads/${name}`], { cwd })).code === 0;
}

/** The commit that a full ref or `HEAD` names, or null. */
export async function commitAt(ref: string, cwd: string): Promise<string | null> {
  const { code, stdout } = await git(["rev-parse", "--quiet", "--verify", `${ref}^{commit}`], { cwd, env: OFFLINE });
  return code === 0 ? stdout.trim() : null;
}

/** Null on a detached HEAD. */
export async function checkedOutBranch(cwd: string): Promise<string | null> {
  return (await git(["symbolic-ref", "--quiet", "HEAD"], { cwd })).stdout.match(/^refs\/heads\/(.+)/)?.[1] ?? null;
}

/** Variables that name Hubble as the author, where git does not know who the user is. */
export async function fallbackIdentity(cwd: string): Promise<Record<string, string>> {
  if ((await git(["var", "GIT_COMMITTER_IDENT"], { cwd })).code === 0) return {};
  const [name, email] = ["Hubble", "hubble@localhost"];
  return { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
}

/** Makes a branch at HEAD and moves to it, which changes no file. */
export async function createBranch(root: string, name: string): Promise<void> {
  if (!await isBranchName(name, root)) {
    throw new UserError(`${JSON.stringify(name)} cannot name a branch. Use a name such as fix/login-timeout.`);
  }
  if (await checkedOutBranch(root) === name) return;
  if (await commitAt(`refs/heads/${name}`, root)) throw new UserError(`The branch ${name} exists. Choose a new name.`);
  await gitOrThrow(["switch", "--quiet", "--no-track", `--create=${name}`], { cwd: root, env: OFFLINE });
}

export interface ChangedFile {
  /** Absolute. */
  path: string;
  untracked: boolean;
}

const pathspec = (root: string, path: string, magic = "literal") => `:(${magic})${relative(root, path) || "."}`;

/** The files at or under `paths` that differ from HEAD. Ignored files and nested repositories are not among them. */
export async function changedFiles(root: string, paths: string[]): Promise<ChangedFile[]> {
  const options = ["--porcelain", "-z", "--untracked-files=all", "--no-renames"];
  const specs = paths.map((path) => pathspec(root, path));
  const lines = (await gitOrThrow(["status", ...options, "--", ...specs], { cwd: root, env: OFFLINE })).split("\0");
  return lines.filter((line) => line && !line.endsWith("/"))
    .map((line) => ({ path: join(root, line.slice(3)), untracked: line.startsWith("??") }));
}

/**
 * Commits `files` as they are on disk, and resolves to the commit's short name. What else is staged stays staged.
 * `leftOut` stay out even where one of `files` has become a folder that holds them.
 */
export async function commitFiles(root: string, message: string, files: ChangedFile[], leftOut: ChangedFile[]) {
  if (files.length > MAX_FILES) {
    throw new UserError(`That is ${files.length} files, over the limit of ${MAX_FILES} in a commit. Name fewer.`);
  }
  const env = { ...OFFLINE, ...await fallbackIdentity(root) };
  const run = (args: string[], specs: string[]) =>
    gitOrThrow([...args, "--pathspec-from-file=-", "--pathspec-file-nul"], { cwd: root, env, input: specs.join("\0") });
  const specs = (list: ChangedFile[], magic?: string) => list.map(({ path }) => pathspec(root, path, magic));
  const added = specs(files.filter(({ untracked }) => untracked));
  const inner = leftOut.filter(({ path }) => files.some((file) => path.startsWith(file.path)));
  if (added.length) await run(["add", "--intent-to-add"], added);
  try {
    const commit = ["commit", "--quiet", "--only", "--cleanup=whitespace", `--message=${message}`];
    await run(commit, [...specs(files), ...specs(inner, "literal,exclude")]);
  } catch (error) {
    if (added.length) await run(["rm", "--quiet", "--cached", "--force"], added);
    throw error;
  }
  return await gitOrThrow(["rev-parse", "--short", "HEAD"], { cwd: root });
}
