// Commands may make repositories (`git init`, `git clone`), but not one that runs a program when the user's git,
// prompt or editor looks at it. This finds what in such a repository could.

import { dirname, join, resolve } from "node:path";
import { gitDirectory } from "../../git/repository.ts";
import { folderEntries, lstatOrNull } from "../../platform/paths.ts";
import { resolved, smallText } from "../places.ts";
import { BLANK_CONTROLS, GIT_CONTROLS, isRepository } from "./git_controls.ts";

/** Something that a command should not have left. `restore` puts a harmless version in its place. */
export interface Plant {
  path: string;
  restore?(): void;
  /** Nothing runs it unasked, so the command that is making it may finish first. */
  canWait?: boolean;
  /** Git can do nothing with it as it is. That counts only once no process is left to finish it. */
  isHalfMade?: boolean;
}

const PLAIN_LINK = /^gitdir: ((?:\.\.\/)*)(.+)\n?$/;

const INERT_KEY = new RegExp(
  `^(${
    [
      "core\\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|symlinks|precomposeunicode)",
      "core\\.(autocrlf|eol|safecrlf|longpaths|quotepath|sparsecheckout|sparsecheckoutcone|worktree)",
      "extensions\\.(objectformat|refstorage|worktreeconfig|relativeworktrees)|user\\.(name|email)|(commit|tag)\\.gpgsign",
      "remote\\.(url|fetch|mirror|tagopt|promisor|partialclonefilter|gh-resolved)",
      // Editors and forges' tools keep notes on branches.
      "branch\\.(?!mergeoptions)[\\w-]+",
      "submodule\\.(url|active)|init\\.defaultbranch|pull\\.(rebase|ff)|push\\.default|gc\\.auto|index\\.sparse",
      "lfs\\.repositoryformatversion",
    ].join("|")
  })$`,
  "i",
);

/** Each line of a git config, with those that continue it, and the same after the heading of its section. */
function linesOf(text: string): { line: string; entry: string }[] {
  let heading = "";
  return text.split(/(?<!\\\r?)\n/).map((line) => {
    if (/^\s*\[/.test(line)) heading = line;
    return { line, entry: `${heading}\n${line}` };
  });
}

/**
 * The lines of a git config that are known to run nothing, or that `users`, its earlier text, has in the same section.
 * Any other line that is not plainly written is left out.
 */
export function inertConfig(text: string, isOwnWorktree: (path: string) => boolean, users = ""): string {
  const known = new Set(linesOf(users).map(({ entry }) => entry));
  let section = "";
  const isInert = (line: string) => {
    if (/^[ \t]*([#;].*)?$/.test(line)) return true;
    if (/^\s*\[/.test(line)) return (section = line.match(/^\[(\w+)( "[^"\\]*")?\]$/)?.[1] ?? "") !== "";
    const [, key, value = ""] = line.match(/^[ \t]*([a-z][\w-]*) ?= ?([^\\]*)$/i) ?? [];
    // `helper::address` runs a remote helper, and a work tree elsewhere turns a checkout into a write there.
    return INERT_KEY.test(`${section}.${key}`) && /^([^"]*|"[^"]*")$/.test(value) && !value.includes("::") &&
      (key!.toLowerCase() !== "worktree" || (!value.includes('"') && isOwnWorktree(value)));
  };
  return linesOf(text).filter(({ line, entry }) => isInert(line) || known.has(entry)).map(({ line }) => line).join(
    "\n",
  );
}

/** `users` is what the file held when no command could have written it. */
export function plantsInConfig(path: string, users = ""): Plant[] {
  const info = lstatOrNull(path), directory = dirname(path);
  if (!info?.isFile) return info ? [{ path }] : [];
  const isOwnWorktree = (path: string) => resolved(gitDirectory(resolve(directory, path)) ?? "/") === directory;
  const text = smallText(path), inert = inertConfig(text, isOwnWorktree, users);
  if (inert === text && (text !== "" || info.size === 0)) return [];
  // Git names a submodule's work tree before it links the two.
  const canWait = text !== "" && inertConfig(text, () => true, users) === text;
  return [{ path, canWait, restore: () => Deno.writeTextFileSync(path, inert, { createNew: true }) }];
}

/** `repositories` are the git folders that a command's own may lead to. */
export function plantsInRepository(directory: string, repositories: ReadonlySet<string>): Plant[] {
  return GIT_CONTROLS.flatMap((name): Plant[] => {
    const path = join(directory, name), info = lstatOrNull(path);
    if (!info) return [];
    if (name === "hooks" ? !info.isDirectory : !info.isFile) return [{ path }];
    if (name === "hooks") {
      const canList = ((info.mode ?? 0o500) & 0o500) === 0o500;
      return canList && folderEntries(path).every((hook) => hook.endsWith(".sample")) ? [] : [{ path }];
    }
    if (name !== "commondir") return plantsInConfig(path);
    const text = smallText(path);
    const isWorktrees = /^\.\.\/\.\.\n?$/.test(text) && repositories.has(resolve(directory, "../.."));
    return isWorktrees || text === BLANK_CONTROLS.commondir ? [] : [{ path, isHalfMade: info.size === 0 }];
  });
}

/** Git writes a link before the repository that it leads to. */
function isUnfinished(directory: string, repositories: ReadonlySet<string>): boolean {
  // Such a path can lead git to another place than Hubble.
  if (/^\/(proc|dev)\/|[\p{Cc}\uFFFD]/u.test(directory) || resolved(directory) !== directory) return false;
  const has = (name: string) => lstatOrNull(join(directory, name)) !== null;
  if (!isRepository(has)) return true;
  return !has("index") && plantsInRepository(directory, repositories).every(({ isHalfMade }) => isHalfMade);
}

/** A `.git` file or link is harmless only if it leads straight to a repository that is accounted for. */
export function plantsInLink(path: string, repositories: ReadonlySet<string>): Plant[] {
  const info = lstatOrNull(path);
  if (!info) return [];
  const [, up, down] = info.isFile && smallText(path).match(PLAIN_LINK) || [];
  if (!down || down.split("/").includes("..")) return [{ path, isHalfMade: info.isFile && info.size === 0 }];
  const target = resolve(dirname(path), up + down);
  return repositories.has(target) ? [] : [{ path, isHalfMade: isUnfinished(target, repositories) }];
}
