// What in one folder a sandbox must hide or freeze.

import { basename, dirname, sep } from "node:path";
import { pathRule, PROTECTED_NAMES } from "../../gate/paths.ts";
import { isSecretFile } from "../../gate/secret_files.ts";
import { lstatOrNull } from "../../platform/paths.ts";
import type { Policy } from "../../protocol/policy.ts";

export interface Finding {
  /**
   * `link` is a `.git` that is a file or a symbolic link. `closed` is a folder that cannot be listed. `empty` is the
   * workspace or an added folder, with no files of its own yet.
   */
  kind: "secret" | "unreadable" | "unwritable" | "protected" | "repository" | "link" | "socket" | "closed" | "empty";
  path: string;
}

export interface Listing {
  /** Those to search in turn. */
  folders: Set<string>;
  findings: Finding[];
  size: number;
}

const GIT_DATA = ["objects", "refs", "logs", "lfs", "info", "branches"];
/** The names by which git knows a repository. */
const GIT_MARKS = ["head", "commondir", "objects", "refs"];

export const topsOf = (policy: Policy) => [policy.workspace, ...policy.additionalDirs];

/** `isPackage` is for what a package manager installed. Masking its test keys would stop `npm ci` and guard nothing. */
function listEntries(folder: string, entries: Deno.DirEntry[], isPackage: boolean, policy: Policy): Listing {
  const folders = new Set<string>(), findings: Finding[] = [], prefix = folder.replace(/[\\/]?$/, sep);
  const isDotGit = basename(folder).toLowerCase() === ".git", isTop = topsOf(policy).includes(folder);
  for (const { name, isDirectory, isFile, isSymlink } of entries) {
    const path = prefix + name,
      folded = name.toLowerCase(),
      add = (kind: Finding["kind"]) => findings.push({ kind, path });
    if (name.includes("\uFFFD") && !lstatOrNull(path)) continue;
    // A rule such as `secrets/*` covers all that the folder could hold.
    const isDenied = (access: "read" | "write") =>
      pathRule("deny", access, path, policy) || (isDirectory && pathRule("deny", access, `${path}${sep}\x01`, policy));
    if (isDenied("read")) {
      add("unreadable");
      continue;
    }
    // `*.lock` is not about git's lock files, or those that packages bring.
    if (!isPackage && !isDotGit && isDenied("write")) add("unwritable");
    if (folded === ".git") isDirectory || add("link");
    // At the top it is guarded whether it exists or not, and its stand-in comes and goes.
    else if (!isPackage && PROTECTED_NAMES.includes(folded) && !(isTop && name === ".hubble")) add("protected");
    if (isDirectory) isDotGit && GIT_DATA.includes(name) || folders.add(path);
    else if (!isFile && !isSymlink) lstatOrNull(path)?.isSocket && add("socket");
    else if (!isPackage && !policy.allowSecretFiles && isSecretFile(name)) add("secret");
  }
  return { folders, findings, size: entries.length };
}

export function list(folder: string, isPackage: boolean, policy: Policy): Listing {
  const entries = [...Deno.readDirSync(folder)], listing = listEntries(folder, entries, isPackage, policy);
  const names = new Set(entries.map(({ name }) => name.toLowerCase()));
  const [head, common, objects, refs] = GIT_MARKS.map((name) => names.has(name));
  if (basename(folder).toLowerCase() === ".git" || (head && (common || (objects && refs)))) {
    listing.findings.unshift({ kind: "repository", path: folder });
  }
  if (topsOf(policy).includes(folder) && entries.every(({ name }) => name === ".git" || name === ".hubble")) {
    listing.findings.unshift({ kind: "empty", path: folder });
  }
  return listing;
}

/** Whether what has just come, changed or gone at `path` leaves the `listing` of a folder with other files as it is. */
export function isOrdinary(path: string, listing: Listing, isPackage: boolean, policy: Policy): boolean {
  const name = basename(path);
  if (GIT_MARKS.includes(name.toLowerCase()) || listing.folders.has(path)) return false;
  if (listing.findings.some((finding) => finding.path === path)) return false;
  const info = lstatOrNull(path);
  const { folders, findings } = listEntries(dirname(path), info ? [{ ...info, name }] : [], isPackage, policy);
  return folders.size === 0 && findings.length === 0;
}
