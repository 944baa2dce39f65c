// Generated repositories, the same in every run.

import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { times } from "./rounds.ts";

export const SMALL_FILES = 50, SMALL_LINES = 200;
export const smallPath = (file: number): string => `lib/part${file}.js`;
export const smallLine = (file: number, line: number): string =>
  `export const value_${file}_${line} = compute(${line});`;

export type Shape = "nested" | "flat";

/** In a large repository one file in 500 holds this word, and one in 500 has this ending. */
export const RARE_WORD = "quasar", RARE_ENDING = "proto";
const ENDINGS = ["ts", "ts", "ts", "py", "go", "md", "json"];

export function write(path: string, content: string | object): void {
  Deno.mkdirSync(dirname(path), { recursive: true });
  Deno.writeTextFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
}

/** Runs a program to its end, and gives what it printed. */
export function output(program: string, options: Deno.CommandOptions): string {
  const { success, stdout, stderr } = new Deno.Command(program, { stdin: "null", ...options }).outputSync();
  if (!success) throw new Error(`${program} ${options.args?.join(" ")} failed: ${new TextDecoder().decode(stderr)}`);
  return new TextDecoder().decode(stdout);
}

export function git(cwd: string, ...args: string[]): string {
  const settings = ["user.name=Bench", "user.email=bench@example.invalid", "gc.auto=0", "maintenance.auto=false"];
  const env = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  return output("git", { args: [...settings.flatMap((setting) => ["-c", setting]), ...args], cwd, env });
}

function commitAll(folder: string): string {
  write(join(folder, ".gitignore"), "node_modules/\ndist/\n*.pyc\n");
  git(folder, "init", "--quiet", "--initial-branch=main");
  // Files this large go straight into one pack, which spares the disk an object file for each.
  git(folder, "-c", "core.bigFileThreshold=1", "add", "--all");
  git(folder, "commit", "--quiet", "--message=Start");
  return folder;
}

export function makeSmallRepository(folder: string): string {
  for (let file = 0; file < SMALL_FILES; file++) {
    write(join(folder, smallPath(file)), times(SMALL_LINES, (line) => `${smallLine(file, line)}\n`).join(""));
  }
  return commitAll(folder);
}

/** A nested one has 20 files to a folder, and 25 folders to a package. */
export async function makeLargeRepository(folder: string, files: number, shape: Shape): Promise<string> {
  for (let file = 0; file < files; file++) {
    const place = shape === "flat" ? "" : `packages/p${Math.floor(file / 500)}/src/m${Math.floor(file / 20) % 25}`;
    const ending = file % 500 === 7 ? RARE_ENDING : ENDINGS[file % ENDINGS.length];
    const lines = times(10 + file * 7 % 60, (line) => smallLine(file, line));
    if (file % 500 === 11) lines.push(`// ${RARE_WORD}`);
    write(join(folder, place, `unit${file}.${ending}`), `${lines.join("\n")}\n`);
  }
  // Git and Hubble both look twice at a file that is this new, as few in a real repository are.
  await sleep(1100);
  commitAll(folder);
  output("sync", { args: ["--file-system", folder] });
  return folder;
}
