// Hooks that lie outside a repository's own hooks folder: behind a link, or in each checkout by a relative `hooksPath`.

import { basename, join } from "node:path";
import { folderEntries, isInside, lstatOrNull } from "../../platform/paths.ts";
import { resolved, smallText } from "../places.ts";
import { isInPackages } from "./listing.ts";
import type { Plant } from "./new_repository.ts";
import { firstLink, linkTarget } from "./restrictions.ts";

/** An editor's background `git status` or `git fetch` runs these. */
const UNASKED = ["post-index-change", "reference-transaction"];
const BUILT = /[\\/](\.?venv|target)[\\/]/;

/** The hooks in `folder` that are links, but not to what an install or a build must be free to replace. */
export function linkedHooks(folder: string, workspace: string): string[] {
  return folderEntries(folder).filter((path) => {
    if (basename(path).includes(".") || linkTarget(path) === null) return false;
    const real = resolved(path), inner = isInside(real, workspace) ? real.slice(workspace.length) : real;
    return !isInPackages(inner) && !BUILT.test(inner) && !lstatOrNull(real)?.isDirectory;
  });
}

/**
 * In a checkout at `top` that a command made, a hook in `folder` that runs unasked must be a copy of the user's in
 * `original`. The others differ from branch to branch, and run only when the user works there.
 */
export function plantsInHooks(top: string, folder: string, original: string): Plant[] {
  const real = resolved(folder);
  if (real === resolved(original)) return [];
  if (real !== folder && !isInside(real, top)) return [{ path: firstLink(folder) ?? folder }];
  return UNASKED.filter((name) => {
    const path = join(real, name), target = resolved(path), info = lstatOrNull(target);
    if (target !== path && !isInside(target, top)) return true;
    const text = smallText(path);
    return info && info.size > 0 && (text === "" || text !== smallText(join(original, name)));
  }).map((name) => ({ path: join(real, name) }));
}
