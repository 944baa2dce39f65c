// Git inside a sandbox: the user's identity and preferences without their credentials, and blind to masked files.

import { basename, dirname, isAbsolute, join, relative } from "node:path";
import { isSecretFile } from "../gate/secret_files.ts";
import { git } from "../git/git.ts";
import { gitRoot } from "../git/repository.ts";
import { absolutePath } from "../platform/paths.ts";
import { writeTextFile } from "../platform/text_files.ts";
import { UserError } from "../protocol/errors.ts";
import { looksSecret } from "./environment.ts";
import type { Restrictions } from "./guard/restrictions.ts";
import type { Blank } from "./guard/stand_ins.ts";
import { type Places, smallText } from "./places.ts";

/** A `core.hooksPath` that names another folder in each checkout: of any repository, or of that of `checkout`. */
export interface RelativeHooks {
  path: string;
  checkout: string;
  isGlobal: boolean;
}

export interface GitPaths {
  /** The config files that git reads or would read, and its hooks folder, each with what it holds when empty. */
  paths: [string, Blank][];
  relativeHooks: RelativeHooks[];
}

export interface GitSettings extends GitPaths {
  /** Hooks that the user has for every repository. A commit in the sandbox would skip them unless they are shown. */
  globalHooks: string[];
  global: [key: string, value: string][];
}

const LEFT_OUT = /^(credential|include|includeif|sendemail)\.|token|secret|pass|extraheader|cookie|proxy|fsmonitor/i;

const ENTRY = /(\w+)\0file:([^\0]*)\0([^\0\n]+)(?:\n([^\0]*))?\0/g;

export async function readGitSettings(workspace: string): Promise<GitSettings> {
  const settings: GitSettings = { paths: [], relativeHooks: [], globalHooks: [], global: [] };
  const top = gitRoot(workspace) ?? workspace;
  const args = ["config", "--list", "--null", "--show-scope", "--show-origin"];
  // An include can be a pipe that never ends. With no git installed there are no settings.
  const { stdout } = await git(args, { cwd: top, signal: AbortSignal.timeout(5000) })
    .catch((error) => error instanceof UserError ? { stdout: "" } : Promise.reject(error));
  for (const [, scope, origin, key, value = "true"] of stdout.matchAll(ENTRY)) {
    const isGlobal = scope === "global" || scope === "system";
    // It may be a link into a repository of dotfiles.
    if (isGlobal) settings.paths.push([absolutePath(origin!, top), ""]);
    if (/^include(if\..*)?\.path$/.test(key!)) {
      settings.paths.push([absolutePath(value, dirname(absolutePath(origin!, top))), ""]);
    }
    if (key === "core.hookspath" && value) {
      settings.paths.push([absolutePath(value, top), null]);
      if (!isAbsolute(value) && !value.startsWith("~")) {
        settings.relativeHooks.push({ path: value, checkout: top, isGlobal });
      }
      if (scope === "global") settings.globalHooks.push(absolutePath(value, top));
    }
    if (scope === "global" && !LEFT_OUT.test(key!) && !looksSecret(`${key} ${value}`)) {
      settings.global.push([key!, value]);
    }
  }
  return settings;
}

function configText(entries: GitSettings["global"]): string {
  const quoted = (text: string) => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  return entries.map(([key, value]) => {
    const [, section, subsection, name] = key.match(/^([^.]+)\.(?:(.*)\.)?([^.]+)$/s)!;
    return `[${section}${subsection === undefined ? "" : ` ${quoted(subsection)}`}]\n\t${name} = ${quoted(value)}\n`;
  }).join("");
}

/**
 * Writes `gitconfig` into the sandbox's config folder, which commands see at `seenAt`. With it `git add -A` passes over
 * a hidden file or a stand-in, and a hidden file that is tracked keeps the content that it has in the index.
 */
export function writeGitConfig({ global }: GitSettings, restrictions: Restrictions, places: Places, seenAt: string) {
  const { home, scratch } = places;
  const pattern = (path: string) =>
    (isSecretFile(path) ? basename(path) : `/${relative(gitRoot(dirname(path)) ?? "/", path)}`)
      .replace(/[\\*?[ !#]/g, "\\$&").replaceAll("\n", "?");
  const patterns = restrictions.hidden.map(pattern);
  const write = (name: string, text: string) => writeTextFile(join(scratch, "config", name), text);
  const extend = (key: string, name: string, lines: string[]): [string, string] => {
    const users = global.findLast((entry) => entry[0] === key)?.[1] ?? join(".config", "git", name);
    write(name, [smallText(absolutePath(users, home)), ...new Set(lines), ""].join("\n"));
    return [key, `${seenAt}/${name}`];
  };
  write(
    "gitconfig",
    configText([
      ...global,
      extend("core.excludesfile", "ignore", [...patterns, ...[...restrictions.standIns.keys()].map(pattern)]),
      extend(
        "core.attributesfile",
        "attributes",
        patterns.map((glob) => `${JSON.stringify(glob)} filter=hubble-mask -text`),
      ),
      ["filter.hubble-mask.clean", "cat >/dev/null; git cat-file blob :0:%f"],
      ["filter.hubble-mask.smudge", "cat"],
      ["filter.hubble-mask.required", "true"],
      // It would leave a process behind after each commit.
      ["maintenance.auto", "false"],
      // A worktree that is out of sight is not gone.
      ["gc.worktreePruneExpire", "never"],
    ]),
  );
}
