// Which paths the model may touch. It goes by the path's text, so resolve links first. It binds the file tools and a
// command's redirects; what a program opens by itself only the sandbox can stop.

import { join, sep } from "node:path";
import { isInside, lstatOrNull, realPath, userHome } from "../platform/paths.ts";
import type { Policy, Verdict } from "../protocol/policy.ts";
import { DISK } from "./facts.ts";
import { type Access, pathRule } from "./path_rules.ts";
import { cached } from "./rules.ts";
import { credentialStores, isSecretFile } from "./secret_files.ts";
import { boundary, byRule, describeAccess } from "./verdicts.ts";

export { deniedGlobs, pathRule } from "./path_rules.ts";

/** Folders and files whose content later runs outside the sandbox. They count at any depth and in any letter case. */
export const PROTECTED_NAMES: readonly string[] = [".git", ".hubble", ".mcp.json"];

let resolvedStores: string[] | undefined;

/** A store may be a link into the workspace, as in a repository of dotfiles. */
function storePaths(): string[] {
  if (resolvedStores) return resolvedStores;
  // Most are absent, and one listing tells so for less than a failed look-up each.
  const home = realPath(userHome()), present = DISK.list(home).map((name) => join(home, name));
  const mayExist = (store: string) => present.some((entry) => isInside(store, entry)) && lstatOrNull(store);
  return resolvedStores = credentialStores(home).flatMap((store) => mayExist(store) ? [store, realPath(store)] : store);
}

const places = cached((policy: Policy) => {
  // The deepest first, since a workspace may lie in `.hubble/worktrees/` of an additional folder.
  const roots = [policy.workspace, ...policy.additionalDirs].sort((a, b) => b.length - a.length);
  // A store is closed wherever a root holds it. A root that the user put inside a store is open.
  const closed = (paths: string[]) =>
    paths.map((path) => path.toLowerCase()).filter((path) => roots.some((root) => isInside(path, root.toLowerCase())));
  return { roots, state: closed([policy.stateDir]), stores: closed(storePaths()) };
});

/** The workspace or additional folder that holds `path`. */
export function rootOf(path: string, policy: Policy): string | undefined {
  return places(policy).roots.find((root) => isInside(path, root));
}

/** Whether writing `path` could leave something that later runs outside the sandbox. */
export function isProtected(path: string, policy: Policy): boolean {
  const names = path.slice(rootOf(path, policy)?.length).toLowerCase().split(sep);
  // Windows drops trailing dots and spaces and takes `:` for a stream; HFS+ ignores some invisible characters.
  return names.some((name) =>
    PROTECTED_NAMES.includes(name.replace(/\p{Cf}|:.*/gsu, "").replace(/(?<![. ])[. ]+$/, ""))
  );
}

export function secretDenial(path: string, policy: Policy): Verdict | null {
  if (policy.allowSecretFiles || !isSecretFile(path)) return null;
  return boundary(`${path} is a secret file, which is refused in every mode. Ask the user for what you need of it.`);
}

/** The refusal of a path by a deny rule or for its name, wherever it lies. */
export function nameDenial(access: Access, path: string, policy: Policy): Verdict | null {
  const rule = pathRule("deny", access, path, policy);
  return rule ? byRule("deny", rule, describeAccess(access, path)) : secretDenial(path, policy);
}

/** The refusal of an absolute, resolved path, or null. */
export function pathDenial(access: Access, path: string, policy: Policy): Verdict | null {
  if (isInside(path, policy.outputDir)) {
    return access === "read" ? null : boundary(`${path} is saved command output, which can only be read.`);
  }
  const root = rootOf(path, policy);
  if (root === undefined) {
    return boundary(
      `${path} is outside the workspace (${policy.workspace}). Work inside it, or ask the user to pass --add-dir.`,
    );
  }
  const { state, stores } = places(policy);
  const holds = (folder: string) => folder.length >= root.length && isInside(path.toLowerCase(), folder);
  if (state.some(holds)) return boundary(`${path} is in Hubble's own state folder, which is refused in every mode.`);
  if (stores.some(holds)) return boundary(`${path} is in a credential store, which is refused in every mode.`);
  return nameDenial(access, path, policy);
}

/**
 * Why a path that turns up with nobody to ask, such as a search result, must be left out, or null. An ask rule counts,
 * unless it also covers `approved`, the path that the gate has already let this call use.
 */
export function pathRefusal(access: Access, path: string, policy: Policy, approved?: string): string | null {
  const denial = pathDenial(access, path, policy);
  if (denial) return denial.reason;
  const rule = pathRule("ask", access, path, policy);
  if (!rule || (approved !== undefined && pathRule("ask", access, approved, policy) === rule)) return null;
  return `${path} needs the user's approval (rule ${rule}). Name it in a call of its own.`;
}
