// Puts each repository, link, socket and protected file in the project down to the user or to a command. The user's are
// trusted and frozen. A command's stay its own to change, for as long as nothing in them could run.
//
// One kind is neither. A clone can bring a bare repository with any config, as an ordinary folder. That is harmless
// only for as long as nothing leads git there.

import { dirname, join } from "node:path";
import { lstatOrNull } from "../../platform/paths.ts";
import { parents } from "../places.ts";
import { isInGitFolder, repositoryOf } from "./git_controls.ts";
import { checkoutOf, type Finding, isTooDeep, pathsOf } from "./listing.ts";
import { type Plant, plantsInLink, plantsInRepository } from "./new_repository.ts";
import { isBlank } from "./stand_ins.ts";

/** The findings whose maker matters, and what to set aside if that was a command. */
const CHECKS: Partial<Record<Finding["kind"], (path: string, repositories: ReadonlySet<string>) => Plant[]>> = {
  repository: plantsInRepository,
  link: plantsInLink,
  // A copy of the workspace brings an empty `.hubble` along.
  protected: (path) => isBlank(path, null) ? [] : [{ path, canWait: true }],
  socket: () => [],
  closed: () => [],
};

export class Makers {
  #findings: Finding[] = [];
  #made = new Set<string>();

  /** What the user's programs made. */
  readonly trusted = new Set<string>();

  constructor(private readonly plantsInCheckout: (top: string) => Plant[]) {}

  /** `findings` are all that the project holds, in order of path. Returns what to set aside. */
  sortOut(findings: Finding[], mayBeCommands: (path: string) => boolean): Plant[] {
    const present = new Set(findings.map(({ path }) => path));
    for (const known of [this.trusted, this.#made]) {
      for (const path of known) if (!present.has(path)) known.delete(path);
    }
    this.#findings = findings.filter(({ kind }) => CHECKS[kind]);
    for (const { path } of this.#findings) {
      if (!this.trusted.has(path) && !this.#made.has(path)) (mayBeCommands(path) ? this.#made : this.trusted).add(path);
    }
    return this.#armed().flatMap(({ path, plants }) => {
      if (mayBeCommands(path)) return plants;
      this.#made.delete(path);
      this.trusted.add(path);
      return [];
    });
  }

  /** Whether something that commands made could run by now. A change within a file shows in no folder. */
  isAnyArmed(): boolean {
    return this.#armed().length > 0;
  }

  /** A checkout that is also an armed bare repository, which git turns to if its `.git` is damaged. */
  findDouble(): string | undefined {
    return this.#paths("repository").find((path) =>
      this.trusted.has(path) && this.trusted.has(join(path, ".git")) && lstatOrNull(join(path, "HEAD")) &&
      !this.#linkable().has(path)
    );
  }

  /** From the next `sortOut`, the repositories that commands made are the user's. Returns whether there were any. */
  adoptRepositories(): boolean {
    return [...this.#paths("repository"), ...this.#paths("link")].filter((path) => this.#made.delete(path)).length > 0;
  }

  #paths(kind: Finding["kind"]): string[] {
    return pathsOf(this.#findings, kind);
  }

  #armed(): { path: string; plants: Plant[] }[] {
    if (this.#made.size === 0) return [];
    const repositories = this.#linkable();
    return this.#findings.filter(({ path }) => this.#made.has(path)).flatMap((finding) => {
      const { kind, path } = finding, top = checkoutOf(finding);
      if (top && isTooDeep(path, 1 / 2)) return [{ path, plants: [{ path }] }];
      const plants = [...CHECKS[kind]!(path, repositories), ...top ? this.plantsInCheckout(top) : []];
      return plants.length ? [{ path, plants }] : [];
    });
  }

  /** The git folders that are checked as a command's, that no clone can have brought, or that run nothing. */
  #linkable(): Set<string> {
    const inUse = this.#paths("link").filter((link) => this.trusted.has(link)).map(dirname).map(repositoryOf);
    const linkable = new Set<string>();
    for (const path of this.#paths("repository")) {
      const isAccountedFor = this.#made.has(path) || isInGitFolder(path) || inUse.includes(path) ||
        ![path, ...parents(path)].some((folder) => lstatOrNull(join(folder, ".git")));
      if (isAccountedFor || plantsInRepository(path, linkable).length === 0) linkable.add(path);
    }
    return linkable;
  }
}
