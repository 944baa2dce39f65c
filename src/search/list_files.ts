import { relative, sep } from "node:path";
import { walk } from "./walk.ts";

/**
 * The regular files under `folder` that no ignore file names, less `.git` and the state folder. Paths are relative, with
 * `/` on every system, in no order. Links are left out. Secret files are not, so ask the gate before showing one.
 */
export async function listFiles(folder: string, stateDir: string): Promise<string[]> {
  const state = `./${relative(folder, stateDir).replaceAll(sep, "/")}/`;
  const files: string[] = [];
  for await (const paths of walk({ folder, args: ["--files"], stateDir })) {
    for (const path of paths) if (!path.startsWith(state)) files.push(path.slice(2));
  }
  return files;
}
