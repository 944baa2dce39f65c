// Turns the paths to hide and to guard into what a back end can enforce: real, existing paths, none inside another.

import { basename, dirname, join } from "node:path";
import { deniedGlobs } from "../../gate/paths.ts";
import { credentialStores } from "../../gate/secret_files.ts";
import { isInside, lstatOrNull } from "../../platform/paths.ts";
import type { Policy } from "../../protocol/policy.ts";
import { isInAny, outermost, parents, type Places, resolved } from "../places.ts";
import type { Blank } from "./stand_ins.ts";

export interface Restrictions {
  /** Cannot be read or written. */
  hidden: string[];
  /** Cannot be written. */
  frozen: string[];
  /** Folders that cannot be renamed or removed, since that would carry one of the others out from under its name. */
  pinned: string[];
  /** Paths that no mount can hold, with what each must stay: a link to this target, or absent. */
  watched: Map<string, string | null>;
  /** Those of the absent ones that a stand-in may fill, so that a mount can hold them after all. */
  standIns: Map<string, Blank>;
}

/** The paths that deny rules name outright. */
export function deniedPaths(access: "read" | "write", policy: Policy): string[] {
  const globs = deniedGlobs(access, policy).map((glob) => glob.replace(/\/\*+$/, ""));
  return globs.filter((glob) => !/(?<!\\)[*?[{]/.test(glob)).map((glob) => glob.replace(/\\(.)/g, "$1"));
}

/** What must be out of reach wherever a sandbox would show it. */
export function closedPaths(policy: Policy, { home, scratch, roots }: Places): string[] {
  const paths = [...credentialStores(home), policy.stateDir, scratch, ...deniedPaths("read", policy)];
  return paths.filter((path) => !roots.includes(path)).map(resolved);
}

export function linkTarget(path: string): string | null {
  return lstatOrNull(path)?.isSymlink ? Deno.readLinkSync(path) : null;
}

/** The outermost link on the way to `path`, which may be that itself. */
export function firstLink(path: string): string | undefined {
  return [path, ...parents(path)].findLast((step) => linkTarget(step) !== null);
}

export interface Wanted {
  secret: string[];
  /** May not be written or made. */
  guarded: string[];
  /** The same, and neither may a missing folder on the way to one. */
  reserved: string[];
  /** Like `guarded`, and watched even while a folder on the way is missing, which commands may make. */
  awaited: string[];
  /** Git folders, of which only the controls are frozen, even where a guarded `.git` link leads to one. */
  repositories: string[];
  /** What stays watched whatever is there now, since a command may have put it there this very moment. */
  kept: [string, string | null][];
  /** What could harmlessly be at some of these paths. */
  blanks: [string, Blank][];
}

/** `lstat` says what exists. */
export function restrict(
  { secret, guarded, reserved, awaited, repositories, kept, blanks }: Wanted,
  { roots, writable }: Places,
  lstat: typeof lstatOrNull,
): Restrictions {
  const keptPaths = kept.map(([path]) => path);
  const hidden = outermost(secret.flatMap((path) => {
    const real = resolved(path), info = lstatOrNull(real);
    // A link that is named like a secret hides the file that it leads to, but never a folder.
    const canMask = info && !info.isSymlink && (path === real || info.isFile);
    return canMask && isInAny(real, roots) && !isInAny(real, keptPaths) ? [real] : [];
  }));
  const watched: Restrictions["watched"] = new Map(), existing: string[] = [];
  for (const path of [...guarded, ...reserved, ...awaited]) {
    const steps = [path, ...parents(path)].filter((step) => isInAny(dirname(step), writable));
    for (const link of steps.filter((step) => linkTarget(step) !== null)) {
      watched.set(join(resolved(dirname(link)), basename(link)), linkTarget(link));
    }
    const real = resolved(path), info = lstatOrNull(real);
    if (!isInAny(real, writable) || info?.isSymlink || repositories.includes(real)) continue;
    const firstMissing = [real, ...parents(real)].findLast((step) => !lstat(step));
    if (!firstMissing) existing.push(real);
    else if (firstMissing === real || reserved.includes(path)) watched.set(firstMissing, null);
    else if (awaited.includes(path)) watched.set(real, null);
  }
  const isHidden = new Set(hidden), settled = existing.filter((path) => !isInAny(path, keptPaths));
  const frozen = outermost([...settled, ...hidden]).filter((path) => !isHidden.has(path));
  for (const path of watched.keys()) if (isInAny(path, frozen) || isInAny(path, hidden)) watched.delete(path);
  for (const [path, target] of kept) if (lstatOrNull(dirname(path))) watched.set(path, target);
  const above = new Set([...hidden, ...frozen, ...watched.keys()].flatMap(parents));
  const pinned = [...above].filter((path) =>
    writable.some((root) => path !== root && isInside(path, root)) && lstatOrNull(path)
  );
  const standIns = new Map(blanks.flatMap(([path, blank]) => {
    const real = resolved(path), place = [real, ...parents(real)].findLast((step) => watched.get(step) === null);
    return place ? [[place, place === real ? blank : null]] : [];
  }));
  return { hidden, frozen, pinned, watched, standIns };
}
