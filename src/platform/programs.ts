// Finding a program that Hubble itself will run on the host.

import { delimiter, isAbsolute, join } from "node:path";
import { isInside, lstatOrNull, realPath } from "./paths.ts";

/** Tells whether a path, or what it leads to, lies in one of `folders`. The root of a disk holds the system too. */
export function insideAny(folders: string[]): (path: string) => boolean {
  const own = folders.filter((folder) => join(folder, "..") !== folder);
  return (path) => own.some((folder) => isInside(path, folder) || isInside(realPath(path), folder));
}

/** PATH without the entries where a project could have put a program: relative ones, and those that `isProjects`. */
export function trustedPath(isProjects: (path: string) => boolean): string[] {
  return (Deno.env.get("PATH") ?? "").split(delimiter).filter((folder) => isAbsolute(folder) && !isProjects(folder));
}

export function findProgram(name: string, path: string[]): string | undefined {
  return path.map((folder) => join(folder, Deno.build.os === "windows" ? `${name}.exe` : name)).find(lstatOrNull);
}
