// Hooks that lie outside a repository's own hooks folder: behind a link, or in each checkout by a relative `hooksPath`.

import { basename, join } from "node:path";
import { folderEntries, isInside, lstatOrNull } from "../../platform/paths.ts";
import { parents, resolved, smallText } from "../places.ts";
import { isInPackages } from "./listing.ts";
import type { Plant } from "./new_repository.ts";
import { linkTarget } from "./restrictions.ts";
import type { Blank } from "./stand_ins.ts";

/** An editor's background `git status` or `git fetch` runs these. */
const UNASKED = ["post-index-change", "reference-transaction", "pre-auto-gc"];
const HOOK =
  /^((pre|post|p4|prepare)-[a-z-]+|(applypatch|commit)-msg|update|proc-receive|reference-transaction|push-to-checkout|sendemail-validate)$/i;

const hooksIn = (folder: string) => folderEntries(folder).filter((path) => HOOK.test(basename(path)));

/** The hooks in `folder` that are links, but not into installed packages, which an install must be free to replace. */
export function linkedHooks(folder: string): [string, Blank][] {
  return hooksIn(folder).filter((path) => linkTarget(path) !== null && !isInPackages(resolved(path)))
    .map((path) => [path, "#!/bin/sh\n"]);
}

/** A checkout at `top` that a command made may have the hooks in `folder` only as copies of the user's `original`. */
export function plantsInHooks(top: string, folder: string, original: string): Plant[] {
  const real = resolved(folder);
  if (real !== folder && !isInside(real, top)) {
    return [{ path: [folder, ...parents(folder)].findLast((step) => linkTarget(step) !== null) ?? folder }];
  }
  return hooksIn(real).flatMap((path) => {
    const text = smallText(path), users = smallText(join(original, basename(path)));
    const isOwn = linkTarget(path) === null || isInside(resolved(path), top);
    if (isOwn && text !== "" && text === users) return [];
    const isHalfMade = isOwn && lstatOrNull(resolved(path))?.size === 0;
    return [{ path, isHalfMade, canWait: !UNASKED.includes(basename(path).toLowerCase()) }];
  });
}
