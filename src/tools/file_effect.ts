import { basename, dirname, join, relative } from "node:path";
import { absolutePath, isInside, lstatOrNull, realPath } from "../platform/paths.ts";
import type { Effect, Policy } from "../protocol/policy.ts";

export type FileEffect = Extract<Effect, { kind: "read" | "write" }>;

/** The effect of using a path as the model typed it. */
export function fileEffect(kind: FileEffect["kind"], typed: string, policy: Policy): FileEffect {
  if (typed.includes("\0")) throw new Error("The path holds a NUL character. Send it again without.");
  const given = spelledAsOnDisk(absolutePath(typed, policy.workspace));
  return { kind, path: realPath(given), given };
}

/** The shortest way to name a path to the model. */
export function shownPath(path: string, policy: Policy): string {
  return isInside(path, policy.workspace) ? relative(policy.workspace, path) || "." : path;
}

/** A model types composed accents and plain spaces. Names from macOS have decomposed ones, and screenshots U+202F. */
function spelledAsOnDisk(path: string): string {
  if (/^[!-~]*$/.test(path) || dirname(path) === path || lstatOrNull(path)) return path;
  const plain = (name: string) => name.normalize().replaceAll("\u202f", " ");
  const folder = spelledAsOnDisk(dirname(path)), name = basename(path);
  if (lstatOrNull(join(folder, name))) return join(folder, name);
  try {
    return join(folder, [...Deno.readDirSync(folder)].find((entry) => plain(entry.name) === plain(name))?.name ?? name);
  } catch {
    return join(folder, name);
  }
}
