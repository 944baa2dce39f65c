// What in a git folder names or holds programs, or sends git elsewhere for them.

import { basename, dirname, join, resolve, sep } from "node:path";
import { gitDirectory } from "../../git/repository.ts";
import { lstatOrNull } from "../../platform/paths.ts";
import { resolved, smallText } from "../places.ts";
import type { Blank } from "./stand_ins.ts";

export const GIT_CONTROLS = ["config", "config.worktree", "commondir", "hooks"] as const;

/** What each may hold and mean the same as its absence. libgit2 takes a bare `.` for the current folder. */
export const BLANK_CONTROLS = { "config": "", "config.worktree": "", "commondir": "./\n", "hooks": null };

/** The names by which git knows a repository. */
export const GIT_MARKS = ["HEAD", "commondir", "objects", "refs"];

export function isRepository(has: (name: string) => boolean): boolean {
  const [head, common, objects, refs] = GIT_MARKS.map(has);
  return Boolean(head && (common || (objects && refs)));
}

/** A repository under any other name is bare, and as test data may be tracked itself. */
export const isInGitFolder = (path: string) => path.split(sep).includes(".git");

/** The git folder that holds the config and hooks of this one, which may be a linked worktree's. */
export function commonDirectory(directory: string): string {
  const named = smallText(join(directory, "commondir")).trim();
  return named ? resolved(resolve(directory, named)) : directory;
}

/** The same for a checkout. */
export function repositoryOf(top: string): string {
  return commonDirectory(resolved(gitDirectory(top) ?? join(top, ".git")));
}

export function controlsOf(directory: string): [string, Blank][] {
  return GIT_CONTROLS.map((name) => [join(directory, name), BLANK_CONTROLS[name]]);
}

/** The text of each config file among `controls`. None of it is the user's in one that is still `watched`. */
export function readConfigs(controls: [string, Blank][], watched: ReadonlyMap<string, unknown>): Map<string, string> {
  const paths = controls.filter(([, blank]) => blank === "").map(([path]) => resolved(path));
  return new Map(paths.flatMap((path) => {
    if (watched.has(path)) return [[path, ""]];
    const text = smallText(path);
    return text || !lstatOrNull(path)?.size ? [[path, text]] : [];
  }));
}

/** The controls that get a stand-in where they are missing. */
export function controlsToFill(repositories: string[], configs: ReadonlyMap<string, string>): [string, Blank][] {
  return repositories.filter(isInGitFolder).flatMap((directory) => {
    const main = dirname(dirname(directory));
    if (basename(dirname(directory)) !== "worktrees" || !repositories.includes(main)) {
      // A `commondir` makes git ignore these settings, and take the folder above `.git` for the work tree.
      const isElsewhere = basename(directory) === ".git" &&
        /^\s*(worktree\s*=|bare\s*(=\s*(true|yes|on|1)\s*)?$)/im.test(configs.get(join(directory, "config")) ?? "");
      return controlsOf(directory).filter(([path]) => !isElsewhere || basename(path) !== "commondir");
    }
    // Git reads no other control of a linked worktree, and removing one with a stand-in in it would end running jobs.
    const hasOwnConfig = configs.get(join(main, "config"))?.toLowerCase().includes("worktreeconfig") ?? true;
    return hasOwnConfig ? [[join(directory, "config.worktree"), ""]] : [];
  });
}
