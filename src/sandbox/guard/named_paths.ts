// The hook folders and included files that git's settings name. A user's `npm install` can name one in mid-session, and
// each repository in the project has settings of its own.

import { basename, dirname, resolve } from "node:path";
import { lstatOrNull } from "../../platform/paths.ts";
import { type GitPaths, readGitSettings, type RelativeHooks } from "../git_settings.ts";
import { repositoryOf } from "./git_controls.ts";
import type { Blank } from "./stand_ins.ts";

export class NamedPaths {
  /** None is ever dropped, since a command may have had a hand in a change. */
  readonly #paths = new Map<string, Blank>();
  readonly #relative = new Map<string, RelativeHooks>();
  #seen: ReadonlyMap<string, string> = new Map();

  constructor(named: GitPaths, private readonly workspace: string) {
    this.#add(named);
  }

  get all(): GitPaths {
    return { paths: [...this.#paths], relativeHooks: [...this.#relative.values()] };
  }

  /** The hook folders that settings name in the checkout at `top`, each with the user's that it corresponds to. */
  hooksOf(top: string): { folder: string; original: string }[] {
    return [...this.#relative.values()]
      .filter(({ checkout, isGlobal }) => isGlobal || repositoryOf(checkout) === repositoryOf(top))
      .map(({ path, checkout }) => ({ folder: resolve(top, path), original: resolve(checkout, path) }));
  }

  /** Asks git about those of the config files that have changed. Resolves to whether they name anything new. */
  async learn(configs: ReadonlyMap<string, string>): Promise<boolean> {
    const count = () => this.#paths.size + this.#relative.size, known = count(), seen = this.#seen;
    this.#seen = configs;
    for (const [path, text] of configs) {
      if (text === seen.get(path) || !/hookspath|\[include/i.test(text)) continue;
      const directory = dirname(path), tree = text.match(/^\s*worktree = (.+)$/m)?.[1];
      const top = basename(directory) === ".git" ? dirname(directory) : resolve(directory, tree ?? this.workspace);
      // A submodule's files may be gone.
      if (lstatOrNull(top)?.isDirectory) this.#add(await readGitSettings(top));
    }
    return count() > known;
  }

  #add({ paths, relativeHooks }: GitPaths): void {
    for (const [path, blank] of paths) this.#paths.set(path, blank);
    for (const hooks of relativeHooks) {
      const key = JSON.stringify([hooks.path, hooks.isGlobal || hooks.checkout]);
      if (!this.#relative.has(key)) this.#relative.set(key, hooks);
    }
  }
}
