// The one way that Hubble runs git. Git runs outside the sandbox, in repositories that a stranger or the model may have
// shaped, so nothing that a repository names gets to run: hooks, fsmonitor, filters, diff and merge drivers, signing
// programs, credential helpers, ssh commands, submodules' own settings, or a `git` of its own. The user's global and
// system settings still apply. It does not vet where a repository's remotes lead.

import { delimiter, isAbsolute, join } from "node:path";
import { isInside, lstatOrNull, realPath, userHome } from "../platform/paths.ts";
import { UserError } from "../protocol/errors.ts";
import { gitRoot } from "./repository.ts";

export interface GitOptions {
  cwd: string;
  input?: string | Uint8Array;
  signal?: AbortSignal;
  env?: Record<string, string>;
}

export interface GitResult {
  code: number;
  stdout: string;
  stderr: string;
}

type Setting = [key: string, value: string];

const WINDOWS = Deno.build.os === "windows";

const ALWAYS: Setting[] = Object.entries({
  "core.hooksPath": "/dev/null",
  "core.fsmonitor": "false",
  "safe.bareRepository": "explicit",
  // A submodule has settings of its own, which nothing here has looked at.
  "submodule.recurse": "false",
  "fetch.recurseSubmodules": "false",
  "push.recurseSubmodules": "no",
  "status.submoduleSummary": "false",
  "diff.submodule": "short",
  "diff.ignoreSubmodules": "dirty",
  "log.showSignature": "false",
  "gc.auto": "0",
  "maintenance.auto": "false",
  "color.ui": "false",
  "core.quotePath": "false",
});

const ENVIRONMENT = {
  GIT_ALLOW_PROTOCOL: "file:git:http:https:ssh",
  GIT_TERMINAL_PROMPT: "0",
  GIT_EDITOR: ":",
  GIT_SEQUENCE_EDITOR: ":",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_PROXY_COMMAND: "",
  GIT_NO_LAZY_FETCH: "1",
};

/** Variables that would point git at another repository, as when Hubble is started from a git hook. */
const ELSEWHERE = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|CONFIG)$/;

const NO_DRIVERS = ["--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"];

/** Options for what no setting can override. */
const SAFE_OPTIONS = new Map(Object.entries({
  status: ["--ignore-submodules=dirty"],
  diff: NO_DRIVERS,
  show: NO_DRIVERS,
  log: NO_DRIVERS,
  blame: ["--no-textconv"],
  push: ["--receive-pack=git-receive-pack"],
  fetch: ["--upload-pack=git-upload-pack"],
  pull: ["--upload-pack=git-upload-pack"],
  "ls-remote": ["--upload-pack=git-upload-pack"],
}));

/** Settings that name a program, each with the value that takes the place of a repository's. */
const PROGRAM_SETTINGS: [RegExp, string][] = [
  [/^filter\..*\.(clean|smudge|process)$|^core\.(askpass|alternaterefscommand)$|^hook\..*\.(command|event)$/s, ""],
  [/^filter\..*\.required$|^merge\..*\.driver$|^(commit|tag|push)\.gpgsign$|^remote\..*\.promisor$/s, "false"],
  [/^gpg\.(.*\.)?(program|defaultkeycommand)$/s, "false"],
  [/^core\.sshcommand$/, "ssh"],
];
const CREDENTIAL_HELPER = /^credential\.(.*\.)?helper$/s;

/** Commands that start no program from a repository's settings, and so are spared the look at them. */
const SELF_CONTAINED = new Set([
  "rev-parse",
  "symbolic-ref",
  "show-ref",
  "check-ref-format",
  "config",
  "init",
  "clone",
]);

/** The PATH without the places that a repository can fill: relative entries and its own folders. */
function safePath(cwd: string): string[] {
  const project = realPath(gitRoot(cwd) ?? cwd);
  // A home folder, or one above it, holds the user's own programs.
  const isProjects = (folder: string) =>
    !isInside(realPath(userHome()), project) && isInside(realPath(folder), project);
  return (Deno.env.get("PATH") ?? "").split(delimiter).filter((folder) => isAbsolute(folder) && !isProjects(folder));
}

async function run(args: string[], settings: Setting[], { cwd, input, signal, env }: GitOptions): Promise<GitResult> {
  const path = safePath(cwd);
  const program = path.map((folder) => join(folder, WINDOWS ? "git.exe" : "git")).find(lstatOrNull);
  if (!program) throw new UserError("git is not on the PATH. Install it and try again.", 1);
  const inherited = Object.entries(Deno.env.toObject()).filter(([name]) =>
    !ELSEWHERE.test(name) && !/^path$/i.test(name)
  );
  const variables: Record<string, string> = { ...Object.fromEntries(inherited), ...ENVIRONMENT, ...env };
  // Unlike `-c`, these variables carry any key intact, even a filter with `=` in its name.
  let count = Number(variables.GIT_CONFIG_COUNT) || 0;
  for (const [key, value] of settings) {
    variables[`GIT_CONFIG_KEY_${count}`] = key;
    variables[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  const child = new Deno.Command(program, {
    args: ["--no-pager", ...args],
    cwd,
    signal,
    clearEnv: true,
    env: { ...variables, GIT_CONFIG_COUNT: String(count), PATH: path.join(delimiter) },
    stdin: input === undefined ? "null" : "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  // Git may exit without reading its input, and its exit code then says why.
  if (input !== undefined) new Blob([input as BlobPart]).stream().pipeTo(child.stdin).catch(() => {});
  const { code, stdout, stderr } = await child.output();
  signal?.throwIfAborted();
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

/** Settings that put the user's own value, or a harmless one, in place of each program that the repository names. */
async function overrides(options: GitOptions): Promise<Setting[]> {
  const { code, stdout, stderr } = await run(["config", "--list", "--show-scope", "-z"], ALWAYS, {
    ...options,
    input: undefined,
  });
  if (code !== 0) throw new UserError(`Cannot read git's settings in ${options.cwd}: ${stderr.trim()}`, 1);
  const users: Setting[] = [], repositorys = new Set<string>();
  for (const [, scope, key, value = "true"] of stdout.matchAll(/([^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?\0/g)) {
    if (scope === "local" || scope === "worktree") repositorys.add(key!);
    else users.push([key!, value]);
  }
  const settings: Setting[] = [];
  for (const key of repositorys) {
    const harmless = PROGRAM_SETTINGS.find(([pattern]) => pattern.test(key))?.[1];
    if (harmless === undefined) continue;
    if (key.includes("\ufffd")) {
      throw new UserError(`The git setting ${key} in ${options.cwd} is not UTF-8. Remove it.`, 1);
    }
    settings.push([key, users.findLast(([name]) => name === key)?.[1] ?? harmless]);
  }
  // Helpers add up, and an empty one clears the list.
  if ([...repositorys].some((key) => CREDENTIAL_HELPER.test(key))) {
    settings.push(["credential.helper", ""], ...users.filter(([key]) => CREDENTIAL_HELPER.test(key)));
  }
  return settings;
}

/** `args` start with the subcommand, after any `-c KEY=VALUE`. Name the repository with `cwd`, never with `-C`. */
export async function git(args: string[], options: GitOptions): Promise<GitResult> {
  const at = args.findIndex((arg, i) => !arg.startsWith("-") && args[i - 1] !== "-c"), verb = args[at] ?? "";
  const settings = SELF_CONTAINED.has(verb) ? ALWAYS : [...ALWAYS, ...await overrides(options)];
  return await run(args.toSpliced(at + 1, 0, ...SAFE_OPTIONS.get(verb) ?? []), settings, options);
}

/** The output of a git command, less its last line end. Throws a `UserError` with git's own words if it fails. */
export async function gitOrThrow(args: string[], options: GitOptions): Promise<string> {
  const { code, stdout, stderr } = await git(args, options);
  if (code === 0) return stdout.replace(/\n$/, "");
  const verb = args.find((arg) => /^[a-z][a-z-]*$/.test(arg));
  throw new UserError(`git ${verb} failed: ${stderr.trim() || stdout.trim() || `exit code ${code}`}`, 1);
}
