// Puts each repository, link, socket and protected file in the project down to the user or to a command. The user's are
// trusted and frozen. A command's stay its own to change, for as long as nothing in them could run.
//
// One kind is neither. A clone can bring a bare repository with any config, as an ordinary folder. That is harmless
// only for as long as nothing leads git there.

import { dirname, join, sep } from "node:path";
import { gitDirectory } from "../../git/repository.ts";
import { resolved } from "../places.ts";
import type { Finding } from "./listing.ts";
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

  /** `trusted` is what the user's programs made. */
  constructor(readonly trusted = new Set<string>()) {}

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
      this.trusted.has(path) && this.trusted.has(join(path, ".git")) && !this.#linkable().has(path)
    );
  }

  /** From the next `sortOut`, the repositories that commands made are the user's. Returns whether there were any. */
  adoptRepositories(): boolean {
    return [...this.#paths("repository"), ...this.#paths("link")].filter((path) => this.#made.delete(path)).length > 0;
  }

  #paths(kind: Finding["kind"]): string[] {
    return this.#findings.filter((finding) => finding.kind === kind).map(({ path }) => path);
  }

  #armed(): { path: string; plants: Plant[] }[] {
    if (this.#made.size === 0) return [];
    const repositories = this.#linkable();
    return this.#findings.flatMap(({ kind, path }) => {
      const plants = this.#made.has(path) ? CHECKS[kind]!(path, repositories) : [];
      return plants.length ? [{ path, plants }] : [];
    });
  }

  /** The git folders that are checked as a command's, that no clone can have brought, or that run nothing. */
  #linkable(): Set<string> {
    const inUse = this.#paths("link").filter((link) => this.trusted.has(link)).flatMap((link) => {
      const directory = gitDirectory(dirname(link));
      return directory ? resolved(directory).replace(/[\\/]worktrees[\\/][^\\/]+$/, "") : [];
    });
    const linkable = new Set<string>();
    for (const path of this.#paths("repository")) {
      const isAccountedFor = this.#made.has(path) || path.split(sep).includes(".git") || inUse.includes(path);
      if (isAccountedFor || plantsInRepository(path, linkable).length === 0) linkable.add(path);
    }
    return linkable;
  }
}
