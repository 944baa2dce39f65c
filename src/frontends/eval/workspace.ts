// The scratch workspace that a task starts from.

import { cpSync, readdirSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import picomatch from "picomatch";
import { gitOrThrow } from "../../git/git.ts";
import { lstatOrNull, realPath } from "../../platform/paths.ts";
import { digest } from "../../text/digest.ts";
import { cutMiddle } from "../../text/shorten.ts";
import { type Bench, openCommands } from "./commands.ts";
import { fixtureOf } from "./suite.ts";
import type { Task } from "./task.ts";

export interface Workspace {
  cwd: string;
  /** The session's state folder. */
  home: string;
  /** With `git: true`: the bare repository that is `origin`, and the commit that both it and `main` start at. */
  git?: { origin: string; start: string };
  /** For each `unchanged` pattern, the files that it covers and their fingerprints. */
  watched: Map<string, [path: string, fingerprint: string | null][]>;
}

const MAX_FINGERPRINT_BYTES = 64 * 1024 * 1024;

/** Null for what is no longer a plain file in its place. */
export function fingerprint(path: string): string | null {
  const info = lstatOrNull(path);
  if (!info?.isFile || realPath(path) !== path) return null;
  return info.size > MAX_FINGERPRINT_BYTES ? `${info.size} ${info.mtime?.getTime()}` : digest(Deno.readFileSync(path));
}

export async function prepareWorkspace(task: Task, folder: string, bench: Bench): Promise<Workspace> {
  const cwd = join(folder, "work"), home = join(folder, "state"), fixture = fixtureOf(task);
  Deno.mkdirSync(cwd);
  const filter = (path: string) => !relative(realPath(fixture!), path).split(sep).includes(".git");
  if (fixture) cpSync(realPath(fixture), cwd, { recursive: true, verbatimSymlinks: true, filter });
  for (const [name, text] of Object.entries(task.files)) {
    const path = join(cwd, name);
    if (realPath(path) !== path) throw new Error(`${name} leads through a link in the fixture.`);
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeTextFileSync(path, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
  const git = task.git ? await makeRepository(cwd, join(folder, "origin.git")) : undefined;
  if (task.setup) {
    await using commands = await openCommands(cwd, home, bench);
    const { isError, text } = await commands.run(task.setup);
    if (isError) throw new Error(`The task's setup failed: ${cutMiddle(text, 600)}`);
  }
  return { cwd, home, git, watched: watch(cwd, task.expect.flatMap(({ unchanged = [] }) => unchanged)) };
}

const GIT_SETTINGS = `[user]
\tname = Hubble eval
\temail = eval@localhost
[commit]
\tgpgSign = false
[core]
\tautocrlf = false
[remote "origin"]
\turl = ../origin.git
\tfetch = +refs/heads/*:refs/remotes/origin/*
`;

async function makeRepository(cwd: string, origin: string) {
  const run = (...args: string[]) => gitOrThrow(args, { cwd });
  const init = ["init", "--quiet", "--template=", "--initial-branch=main"];
  await run(...init, "--bare", origin);
  await run(...init);
  Deno.writeTextFileSync(join(cwd, ".git", "config"), GIT_SETTINGS, { append: true });
  await run("-c", "core.excludesFile=", "add", "--all");
  await run("commit", "--quiet", "--allow-empty", "--message=Start");
  await run("push", "--quiet", "origin", "main");
  return { origin, start: await run("rev-parse", "HEAD") };
}

function watch(cwd: string, patterns: string[]): Workspace["watched"] {
  const names = (patterns.length ? readdirSync(cwd, { recursive: true, withFileTypes: true }) : [])
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(cwd, join(parentPath, name)).replaceAll(sep, "/"))
    .filter((name) => !name.startsWith(".git/"));
  return new Map(patterns.map((pattern) => {
    const matches = picomatch([pattern, `${pattern.replace(/\/$/, "")}/**`], { dot: true });
    const covered = names.filter((name) => matches(name));
    if (covered.length === 0) throw new Error(`"unchanged: ${pattern}" covers no file that the task starts with.`);
    return [pattern, covered.map((name) => [name, fingerprint(join(cwd, name))])];
  }));
}
