// The searches behind `grep` and `glob`. Ripgrep runs on the host and reads everything under the root, so each result
// passes the gate's path check before the model gets it, or any sign of it.

import { basename, dirname, relative, sep } from "node:path";
import { isInside, lstatOrNull } from "../platform/paths.ts";
import { messageOf } from "../protocol/errors.ts";
import type { Policy } from "../protocol/policy.ts";
import { globFilter } from "./globs.ts";
import { MAX_CHARS, Shortlist } from "./shortlist.ts";
import { type Root, visibility } from "./visibility.ts";
import { walk } from "./walk.ts";

export { splitGlob } from "./globs.ts";

const MAX_LINES = 200;
const MAX_COLUMNS = 300;
const TIMEOUT_SECONDS = 60;

export interface Scope {
  root: Root;
  glob?: string;
  policy: Policy;
  signal: AbortSignal;
}

/** The files that ripgrep names with these arguments, a line each. Empty if there are none. */
export async function findFiles(scope: Scope, args = ["--files"]): Promise<string> {
  const { fields, matches, isVisible, prefix } = search(scope, args);
  const files = new Shortlist(isVisible);
  for await (const paths of fields) for (const path of paths) if (files.hasRoomFor(path) && matches(path)) files.offer(path);
  return files.render((path) => prefix + path.slice(2), "Narrow the pattern or the path.");
}

/** The matching lines as `path:line:text`. The search ends as soon as there are more than can be shown. */
export async function findLines(scope: Scope, args: string[]): Promise<string> {
  const format = ["--with-filename", "--line-number", `--max-columns=${MAX_COLUMNS}`, "--max-columns-preview"];
  const { fields, matches, isVisible, prefix } = search(scope, [...format, `--max-count=${MAX_LINES + 1}`, ...args]);
  const found: { path: string; text: string }[] = [];
  let room = MAX_CHARS, note = "";
  for await (const { path, line } of linesIn(fields, (path) => matches(path) && isVisible(path))) {
    const text = `${prefix}${path.slice(2)}:${line}`;
    if (found.length === MAX_LINES || (room -= text.length + 1) < 0) {
      note =
        `\n[Stopped after ${found.length} lines; more match. Narrow the pattern, path or glob, or use files_only.]`;
      break;
    }
    found.push({ path, text });
  }
  found.sort((a, b) => a.path < b.path ? -1 : a.path > b.path ? 1 : 0);
  return found.map(({ text }) => text).join("\n") + note;
}

/** Ripgrep prints `PATH NUL LINE \n`, so a field between two NULs is one file's line and then the next path. */
async function* linesIn(batches: AsyncIterable<string[]>, accepts: (path: string) => boolean) {
  let path = "", isAccepted = false;
  for await (const fields of batches) {
    for (const field of fields) {
      const end = path ? field.indexOf("\n") : -1;
      if (isAccepted) yield { path, line: field.slice(0, end).replace(/\r$/, "") };
      let next = field.slice(end + 1);
      if (next === path) continue;
      // A file that turns out to be binary is followed by a remark, which has no NUL.
      if (next.startsWith(`${path}: WARNING: stopped`)) next = next.slice(next.indexOf("\n", path.length) + 1);
      path = next;
      isAccepted = path !== "" && accepts(path);
    }
  }
}

function search({ root, glob, policy, signal }: Scope, args: string[]) {
  const info = lstatOrNull(root.path);
  if (!info) throw new Error(`${root.given} does not exist. Use list_dir or glob to find the right path.`);
  if (!info.isFile && !info.isDirectory) throw new Error(`${root.given} is neither a file nor a folder.`);
  const [folder, file] = info.isFile ? [dirname(root.path), basename(root.path)] : [root.path];
  const base = isInside(folder, policy.workspace) ? relative(policy.workspace, folder) : folder;
  const prefix = base && `${base.replaceAll(sep, "/")}/`;

  const filter = glob ? globFilter(glob, folder, prefix) : { args: [], matches: () => true };
  const isVisible = file ? () => true : visibility(root, policy);

  async function* fields() {
    const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    const where = { folder, file, stateDir: policy.stateDir, signal: AbortSignal.any([signal, timeout]) };
    try {
      yield* walk({ ...where, args: [...filter.args, ...args] });
    } catch (error) {
      if (timeout.aborted) throw new Error(`The search took over ${TIMEOUT_SECONDS} seconds. Give a narrower path.`);
      throw new Error(advised(messageOf(error)));
    }
  }
  return { fields: fields(), matches: filter.matches, isVisible, prefix };
}

/** Ripgrep's own advice names flags that the model cannot pass. */
function advised(message: string): string {
  if (message.includes("not allowed in a regex")) return "A pattern cannot span lines. Search for one of them.";
  if (!message.startsWith("regex parse error")) return message;
  return `${message.split("\n\n", 1)[0]}\nPut a backslash before ( [ { . * + ? to match it as text.`;
}
