// Finds the settings with which a repository would have git run a program, and gives settings that undo them.

import { join, resolve } from "node:path";
import { lstatOrNull, realPath } from "../platform/paths.ts";
import { UserError } from "../protocol/errors.ts";
import { gitlinksIn } from "./gitlinks.ts";
import { gitDirectory, gitRoot } from "./repository.ts";
import { type GitOptions, type Setting, spawnGit } from "./spawn.ts";

/** Each with the value that takes the place of a repository's, where the user has none. */
const PROGRAM_SETTINGS: [RegExp, string][] = [
  [/^filter\..*\.(clean|smudge|process)$|^core\.(askpass|alternaterefscommand)$|^hook\..*\.(command|event)$/s, ""],
  [/^filter\..*\.required$|^merge\..*\.driver$|^gpg\.ssh\.defaultkeycommand$/s, "false"],
  [/^lfs\.(extension\..*\.(clean|smudge)|customtransfer\..*\.path)$/s, "false"],
  [/^gpg\.(openpgp\.)?program$/, "gpg"],
  [/^gpg\.x509\.program$/, "gpgsm"],
  [/^gpg\.ssh\.program$/, "ssh-keygen"],
  [/^core\.sshcommand$/, "ssh"],
];
const CREDENTIAL_HELPER = /^credential\.(.*\.)?helper$/s;

/** A name that did not survive decoding could not be overridden. */
function checkDecoded(name: string, cwd: string): void {
  if (name.includes("\ufffd")) {
    throw new UserError(`The name ${name} in the repository at ${cwd} is not UTF-8. Change it.`, 1);
  }
}

/** With `core.worktree`, a repository can pass off any folder as its content, to be listed, committed and pushed. */
function checkWorktree(worktree: string | undefined, cwd: string): void {
  const root = worktree === undefined ? null : gitRoot(cwd);
  if (root && realPath(resolve(gitDirectory(root)!, worktree!)) !== realPath(root)) {
    throw new UserError(`The repository at ${root} keeps its files in ${worktree}. Unset core.worktree to use it.`, 1);
  }
}

export async function overrides(options: GitOptions): Promise<Setting[]> {
  const { code, stdout, stderr } = await spawnGit(["config", "--list", "--show-scope", "-z"], [], options);
  // An older git knows nothing of the variables that carry Hubble's settings, and would run a repository's hooks.
  if (code === 129 || (code === 0 && !stdout.includes("command\0core.hookspath\n"))) {
    throw new UserError("Hubble needs git 2.31 or later to keep a repository from running programs. Update git.", 1);
  }
  if (code !== 0) throw new UserError(`Cannot read git's settings in ${options.cwd}: ${stderr.trim()}`, 1);
  const trusted: Setting[] = [], local = new Map<string, string>();
  for (const [, scope, key, value = "true"] of stdout.matchAll(/([^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?\0/g)) {
    if (scope === "local" || scope === "worktree") local.set(key!, value);
    else trusted.push([key!, value]);
  }
  checkWorktree(local.get("core.worktree"), options.cwd);
  const settings: Setting[] = [];
  for (const key of local.keys()) {
    const harmless = PROGRAM_SETTINGS.find(([pattern]) => pattern.test(key))?.[1];
    if (harmless === undefined) continue;
    checkDecoded(key, options.cwd);
    settings.push([key, trusted.findLast(([name]) => name === key)?.[1] ?? harmless]);
  }
  // Helpers add up, and an empty one clears the list.
  if ([...local.keys()].some((key) => CREDENTIAL_HELPER.test(key))) {
    settings.push(["credential.helper", ""], ...trusted.filter(([key]) => CREDENTIAL_HELPER.test(key)));
  }
  return settings;
}

/** The folders of the submodules that are checked out. */
async function submodules(options: GitOptions): Promise<string[]> {
  const { stdout } = await spawnGit(["ls-files", "--stage", "-z", ":/"], [], options);
  return gitlinksIn(stdout).map((path) => {
    checkDecoded(path, options.cwd);
    return realPath(join(options.cwd, path));
  }).filter((folder) => lstatOrNull(join(folder, ".git")));
}

/** The overrides of each submodule, in which `git add` and others run `git status` whatever they are told. */
export async function submoduleOverrides(options: GitOptions, seen = new Set<string>()): Promise<Setting[]> {
  const settings: Setting[] = [];
  for (const cwd of await submodules(options)) {
    if (seen.has(cwd)) continue;
    seen.add(cwd);
    const inner = { cwd, signal: options.signal };
    settings.push(...await overrides(inner), ...await submoduleOverrides(inner, seen));
  }
  return settings;
}
