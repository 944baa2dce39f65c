// Decides what in the project a sandbox hides and freezes, and catches what mounts cannot stop.
//
// A mount needs something to sit on, and a placeholder would litter the workspace or break git. So a protected path
// that exists is frozen by the kernel, and one that does not is watched: if it appears while a sandboxed process
// lives, it is set aside. That is no boundary: for a moment the file exists.

import { basename, dirname, join } from "node:path";
import { deniedGlobs, PROTECTED_NAMES } from "../../gate/paths.ts";
import { credentialStores } from "../../gate/secret_files.ts";
import { isInside, lstatOrNull, realPath } from "../../platform/paths.ts";
import type { Policy } from "../../protocol/policy.ts";
import { isInAny, outermost, parents, type Places } from "../places.ts";
import { GIT_CONTROLS, type Plant, plantsInLink, plantsInRepository } from "./new_repository.ts";
import { type Finding, Survey } from "./survey.ts";

export interface Restrictions {
  /** Cannot be read or written. */
  hidden: string[];
  /** Cannot be written. */
  frozen: string[];
  /** Folders that cannot be renamed or removed, since that would carry one of the above out from under its name. */
  pinned: string[];
  /** Paths that no mount can hold, with what each must stay: a link to this target, or absent. */
  watched: Map<string, string | null>;
}

/** What a login or git runs from a home folder, for when that is the workspace. */
const HOME_STARTUP = [
  ...[".profile", ".bashrc", ".bash_profile", ".bash_login", ".zshenv", ".zprofile", ".zshrc", ".gitconfig"],
  ...[".config/git", ".config/fish", ".config/autostart", ".config/systemd", "Library/LaunchAgents"],
];

/** The paths that deny rules name outright. */
function deniedPaths(access: "read" | "write", policy: Policy): string[] {
  const globs = deniedGlobs(access, policy).map((glob) => glob.replace(/\/\*+$/, ""));
  return globs.filter((glob) => !/(?<!\\)[*?[{]/.test(glob)).map((glob) => glob.replace(/\\(.)/g, "$1"));
}

/** What must be out of reach wherever a sandbox would show it. */
export function closedPaths(policy: Policy, { home, scratch, roots }: Places): string[] {
  const paths = [...credentialStores(home), policy.stateDir, scratch, ...deniedPaths("read", policy)];
  return paths.filter((path) => !roots.includes(path)).map((path) => realPath(path));
}

const linkTarget = (path: string) => lstatOrNull(path)?.isSymlink ? Deno.readLinkSync(path) : null;

/** The findings whose maker matters, and what to set aside if that was a command. */
const CHECKS: Partial<Record<Finding["kind"], (path: string, repositories: ReadonlySet<string>) => Plant[]>> = {
  repository: plantsInRepository,
  link: plantsInLink,
  protected: (path) => [{ path }],
  socket: () => [],
  closed: () => [],
};

export class Guard {
  restrictions: Restrictions = { hidden: [], frozen: [], pinned: [], watched: new Map() };
  readonly survey: Survey;
  #closed: string[];
  #findings: Finding[] = [];
  /** What commands made, and may go on changing or remove. */
  #made = new Set<string>();
  /** What the user's programs made. */
  #trusted = new Set<string>();
  #described = "";

  /** `gitPaths` are the config files and hook folders that git's settings name. */
  constructor(private readonly policy: Policy, private readonly places: Places, private readonly gitPaths: string[]) {
    this.#closed = closedPaths(policy, places).filter((path) => isInAny(path, places.roots));
    this.survey = new Survey(places.roots, this.#closed, policy);
  }

  /** Walks the project. `isSuspect` says that a sandboxed process could write since the last walk. */
  async look(isSuspect: boolean): Promise<Plant[]> {
    this.#findings = await this.survey.run();
    // A folder that a command closed could hide a repository, or a secret from the next sandbox's masks.
    for (let depth = 0; isSuspect && depth < 64 && this.#reopenFolders(); depth++) {
      this.#findings = await this.survey.run();
    }
    const repositories = new Set(this.#paths("repository")), plants = isSuspect ? this.changedWatched() : [];
    for (const { kind, path } of this.#findings) {
      const check = CHECKS[kind];
      if (!check || this.#trusted.has(path)) continue;
      const couldWrite = isSuspect && isInAny(path, this.places.writable) && !isInAny(path, this.restrictions.frozen);
      if (couldWrite) {
        plants.push(...check(path, repositories));
        this.#made.add(path);
      } else if (!this.#made.has(path) || check(path, repositories).length) this.#trusted.add(path);
    }
    if (plants.length === 0) this.#restrict();
    return plants;
  }

  /** From now on, what commands made is the user's, and as closely held. */
  adopt(): void {
    for (const path of this.#paths("repository", "link")) this.#made.delete(path);
  }

  /** The quick part of `look`. */
  changedWatched(): Plant[] {
    return [...this.restrictions.watched]
      .filter(([path, target]) => target === null ? lstatOrNull(path) : linkTarget(path) !== target)
      .map(([path, target]) => ({ path, restore: target === null ? undefined : () => Deno.symlinkSync(target, path) }));
  }

  #paths(...kinds: Finding["kind"][]): string[] {
    return this.#findings.filter(({ kind }) => kinds.includes(kind)).map(({ path }) => path);
  }

  #reopenFolders(): boolean {
    const closed = this.#paths("closed").filter((path) =>
      !this.#trusted.has(path) && isInAny(path, this.places.writable)
    );
    return closed.filter((path) => {
      const { uid, mode } = lstatOrNull(path) ?? {}, canOpen = uid === Deno.uid() && mode && (mode & 0o500) !== 0o500;
      if (canOpen) Deno.chmodSync(path, mode | 0o500);
      return canOpen;
    }).length > 0;
  }

  #restrict(): void {
    const { policy, places: { home, roots, writable } } = this;
    const present = new Set(this.#findings.map(({ path }) => path));
    for (const path of this.#trusted) if (!present.has(path)) this.#trusted.delete(path);
    const trusted = (...kinds: Finding["kind"][]) => this.#paths(...kinds).filter((path) => this.#trusted.has(path));
    const guarded = [
      ...[policy.workspace, ...policy.additionalDirs].flatMap((root) =>
        PROTECTED_NAMES.filter((name) => name !== ".git").map((name) => join(root, name))
      ),
      ...trusted("repository").flatMap((directory) => GIT_CONTROLS.map((name) => join(directory, name))),
      ...trusted("protected", "link"),
      ...this.#paths("unwritable"),
      ...this.#closed,
      ...[...HOME_STARTUP.map((name) => join(home, name)), ...this.gitPaths, ...deniedPaths("write", policy)],
    ].filter((path) => isInAny(path, writable));
    const secrets = [...this.#paths("secret", "unreadable", "closed"), ...trusted("socket"), ...this.#closed];
    // Working out the rest costs a few calls for each path, so it is done only when something has changed.
    const description = JSON.stringify([secrets, guarded.map((path) => [path, lstatOrNull(path)?.ino])]);
    if (description === this.#described) return;
    this.#described = description;

    const hidden = outermost(
      secrets.map((path) => [path, realPath(path)] as const)
        // A link that is named like a secret hides the file that it leads to, but never a folder.
        .filter(([path, real]) =>
          isInAny(real, roots) && (path === real ? lstatOrNull(real) : lstatOrNull(real)?.isFile)
        )
        .map(([, real]) => real),
    );
    const watched: Restrictions["watched"] = new Map(), existing: string[] = [];
    for (const path of guarded) {
      const real = realPath(path), steps = [path, ...parents(path)].filter((step) => isInAny(dirname(step), writable));
      for (const link of steps.filter((step) => linkTarget(step) !== null)) {
        watched.set(join(realPath(dirname(link)), basename(link)), linkTarget(link));
      }
      if (!isInAny(real, writable)) continue;
      if (lstatOrNull(real)) existing.push(real);
      else if (lstatOrNull(dirname(real))) watched.set(real, null);
      else if (this.gitPaths.includes(path)) watched.set(parents(real).findLast((step) => !lstatOrNull(step))!, null);
    }
    // A `.git` that is a link leads to a repository, of which only the controls are frozen.
    const repositories = this.#paths("repository");
    const frozen = outermost([...existing.filter((path) => !repositories.includes(path)), ...hidden])
      .filter((path) => !hidden.includes(path));
    for (const path of watched.keys()) if (isInAny(path, frozen) || isInAny(path, hidden)) watched.delete(path);
    const above = new Set([...hidden, ...frozen, ...watched.keys()].flatMap(parents));
    const pinned = [...above].filter((path) => writable.some((root) => path !== root && isInside(path, root)));
    this.restrictions = { hidden, frozen, pinned, watched };
  }
}
