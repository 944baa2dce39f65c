// What in one folder a sandbox must hide or freeze.

import { basename, dirname, sep } from "node:path";
import { pathRule, PROTECTED_NAMES } from "../../gate/paths.ts";
import { isSecretFile } from "../../gate/secret_files.ts";
import { lstatOrNull } from "../../platform/paths.ts";
import type { Policy } from "../../protocol/policy.ts";
import { GIT_MARKS, isRepository } from "./git_controls.ts";

export interface Finding {
  /**
   * `link` is a `.git` that is a file or a symbolic link. `closed` is a folder that cannot be listed. `empty` is the
   * workspace or an added folder, with no files of its own yet. `obscure` is a folder whose path is not UTF-8 or so
   * long that what lies below it may be missed.
   */
  kind:
    | "secret"
    | "unreadable"
    | "unwritable"
    | "protected"
    | "repository"
    | "link"
    | "socket"
    | "closed"
    | "empty"
    | "obscure";
  path: string;
}

export interface Listing {
  /** Those to search in turn. */
  folders: Set<string>;
  findings: Finding[];
  size: number;
}

export interface Setting {
  policy: Policy;
  /** Installed packages bring test keys and certificates. Masking those would stop `npm ci` and guard nothing. */
  isPackage: boolean;
  isRoot: boolean;
}

const GIT_DATA = ["objects", "refs", "logs", "lfs", "info", "branches"];

const PACKAGES = /[\\/](node_modules|site-packages)([\\/]|$)/;

export const isInPackages = (path: string) => PACKAGES.test(path);

const PATH_MAX = Deno.build.os === "darwin" ? 1024 : 4096;

/** Git can work by relative paths where Hubble's absolute ones are too long, so no chain of submodules may get there. */
export function isTooDeep(path: string, share: number): boolean {
  return path.length * 3 > PATH_MAX * share && new TextEncoder().encode(path).length > PATH_MAX * share;
}

export function pathsOf(findings: Finding[], ...kinds: Finding["kind"][]): string[] {
  return findings.filter(({ kind }) => kinds.includes(kind)).map(({ path }) => path);
}

/** The folder whose `.git` this is. */
export function checkoutOf({ kind, path }: Finding): string | undefined {
  return ["repository", "link"].includes(kind) && basename(path).toLowerCase() === ".git" ? dirname(path) : undefined;
}

export const topsOf = (policy: Policy) => [policy.workspace, ...policy.additionalDirs];

/** A rule such as `secrets/*` covers all that the folder could hold. */
function isDenied(access: "read" | "write", path: string, isDirectory: boolean, policy: Policy): boolean {
  return [path, ...isDirectory ? [`${path}${sep}\x01`] : []].some((path) => pathRule("deny", access, path, policy));
}

function listEntries(folder: string, entries: Deno.DirEntry[], { isPackage, isRoot, policy }: Setting): Listing {
  const folders = new Set<string>(), findings: Finding[] = [], prefix = folder.replace(/[\\/]?$/, sep);
  const isDotGit = basename(folder).toLowerCase() === ".git", isTop = topsOf(policy).includes(folder);
  const isClosed = !isRoot && isDenied("read", folder, true, policy);
  for (const { name, isDirectory, isFile, isSymlink } of entries) {
    const path = prefix + name,
      folded = name.toLowerCase(),
      add = (kind: Finding["kind"]) => findings.push({ kind, path });
    const isGarbled = name.includes("\uFFFD");
    if (isDirectory && (isGarbled || (isTooDeep(path, 1 / 4) && !isTooDeep(folder, 1 / 4)))) add("obscure");
    if (isGarbled && !lstatOrNull(path)) continue;
    const isUnreadable = isClosed || isDenied("read", path, isDirectory, policy);
    // Such a folder is still searched for repositories, since a command may have made it.
    if (isUnreadable && !isClosed) add("unreadable");
    const mayMask = !isPackage && !isUnreadable;
    // `*.lock` is not about git's lock files, or those that packages bring.
    if (mayMask && !isDotGit && isDenied("write", path, isDirectory, policy)) add("unwritable");
    if (folded === ".git") isDirectory || add("link");
    // At the top it is guarded whether it exists or not, and its stand-in comes and goes.
    else if (mayMask && PROTECTED_NAMES.includes(folded) && !(isTop && name === ".hubble")) add("protected");
    if (isDirectory) isDotGit && GIT_DATA.includes(name) || folders.add(path);
    else if (!isFile && !isSymlink) lstatOrNull(path)?.isSocket && add("socket");
    else if (mayMask && !policy.allowSecretFiles && isSecretFile(name)) add("secret");
  }
  return { folders, findings, size: entries.length };
}

export function list(folder: string, setting: Setting): Listing {
  const entries = [...Deno.readDirSync(folder)], listing = listEntries(folder, entries, setting);
  const marks = entries.filter(({ name, isDirectory }) => !isDirectory || name.toLowerCase() !== "head");
  const names = new Set(marks.map(({ name }) => name.toLowerCase()));
  if (basename(folder).toLowerCase() === ".git" || isRepository((name) => names.has(name.toLowerCase()))) {
    listing.findings.unshift({ kind: "repository", path: folder });
  }
  if (topsOf(setting.policy).includes(folder) && entries.every(({ name }) => name === ".git" || name === ".hubble")) {
    listing.findings.unshift({ kind: "empty", path: folder });
  }
  return listing;
}

/** Whether what has just come, changed or gone at `path` leaves the `listing` of a folder with other files as it is. */
export function isOrdinary(path: string, listing: Listing, setting: Setting): boolean {
  const name = basename(path), isMark = GIT_MARKS.some((mark) => mark.toLowerCase() === name.toLowerCase());
  if (isMark || name.includes("\uFFFD") || listing.folders.has(path)) return false;
  if (listing.findings.some((finding) => finding.path === path)) return false;
  const info = lstatOrNull(path);
  const { folders, findings } = listEntries(dirname(path), info ? [{ ...info, name }] : [], setting);
  return folders.size === 0 && findings.length === 0;
}
