// A model's glob is matched here and not by ripgrep, whose `--glob` would override the ignore files.

import { isAbsolute, join } from "node:path";
import picomatch from "picomatch";

/** Moves the start of a pattern that leads out of `path` (`/abs/*.c`, `../*.c`) into the folder, for the gate to judge. */
export function splitGlob(pattern: string, path: string): { folder: string; glob: string } {
  const isRooted = isAbsolute(pattern) || pattern.startsWith("~/");
  if (!isRooted && !pattern.startsWith("../")) return { folder: path, glob: pattern };
  const cut = pattern.split(/[*?[{]/, 1)[0]!.lastIndexOf("/") + 1;
  const base = pattern.slice(0, cut);
  return { folder: isRooted ? base : join(path, base), glob: `./${pattern.slice(cut)}` };
}

/** As in `.gitignore`, a pattern without a slash matches at any depth. A leading `!` matches all else. */
export function globMatcher(glob: string): (path: string) => boolean {
  const isNegated = glob.startsWith("!");
  const body = glob.slice(isNegated ? 1 : 0).normalize().replace(/\/$/, "/**") || "*";
  const anchored = body.includes("/") ? body : `**/${body}`;
  // Brackets and parentheses are common in the folder names of web frameworks: `[id]`, `(auth)`.
  const pattern = picomatch.makeRe(anchored.replace(/[()]/g, "\\$&"), { dot: true, posix: true, windows: false });
  return (path) => pattern.test(path.normalize()) !== isNegated;
}

/** Flags that spare ripgrep the files whose last name cannot match. A file type, unlike a glob, yields to ignore files. */
export function nameFilter(glob: string): string[] {
  const name = glob.match(/^(?!!)(?:[^{}]*\/)?((?:[\w.-]|\*(?!\*)|\{[\w.-]+(?:,[\w.-]+)+\})+)$/)?.[1];
  return name && name !== "*" ? [`--type-add=wanted:${name}`, "--type=wanted"] : [];
}
