// Decides what in the project a sandbox hides and freezes, and catches what mounts cannot stop.
//
// A mount needs something to sit on, and a placeholder would litter the workspace or break git. So a protected path
// that exists is frozen by the kernel, and one that does not is watched: if it appears while a sandboxed process
// lives, it is set aside. That is no boundary: for a while the file exists.

import { basename, dirname, join } from "node:path";
import { PROTECTED_NAMES } from "../../gate/paths.ts";
import { lstatOrNull } from "../../platform/paths.ts";
import type { Policy } from "../../protocol/policy.ts";
import { isInAny, type Places } from "../places.ts";
import { GIT_CONTROLS, type Plant, plantsInLink, plantsInRepository } from "./new_repository.ts";
import { closedPaths, deniedPaths, linkTarget, restrict, type Restrictions } from "./restrictions.ts";
import { type Finding, Survey } from "./survey.ts";

/** Who could have changed the project since it was last walked, besides the user. */
export interface Suspects {
  /** Any sandboxed process that can write. */
  isWriting: boolean;
  /** When the first of the commands that the model waits for began, by `Date.now`. */
  commandSince?: number;
}

const AGENT_SETTINGS = PROTECTED_NAMES.filter((name) => name !== ".git");

/** What a login or git runs from a home folder, for when that is the workspace. */
const HOME_STARTUP = [
  ...[".profile", ".bashrc", ".bash_profile", ".bash_login", ".zshenv", ".zprofile", ".zshrc", ".gitconfig"],
  ...[".config/git", ".config/fish", ".config/autostart", ".config/systemd", "Library/LaunchAgents"],
];

/** The findings whose maker matters, and what to set aside if that was a command. */
const CHECKS: Partial<Record<Finding["kind"], (path: string, repositories: ReadonlySet<string>) => Plant[]>> = {
  repository: plantsInRepository,
  link: plantsInLink,
  protected: (path) => [{ path, canWait: true }],
  socket: () => [],
  closed: () => [],
};

/** Up to these sizes every folder is checked each time, at about 10 µs apiece. */
const FOLDERS_ALWAYS = 32, FOLDERS_AFTER_WRITING = 256;

/** File times come from a coarser clock. */
const CLOCK_SLACK_MS = 10;

export class Guard {
  restrictions: Restrictions = { hidden: [], frozen: [], pinned: [], watched: new Map() };
  #survey: Survey;
  #closed: string[];
  #findings: Finding[] = [];
  /** What commands made, and may go on changing or remove. */
  #made = new Set<string>();
  /** Files with secret names that a command wrote itself, each with its ctime then. */
  #ownSecrets = new Map<string, number | undefined>();
  /** What the user's programs made. */
  #trusted = new Set<string>();
  /** The folders in which a change can bear on the restrictions. */
  #holders: string[] = [];
  #described = "";
  /** The last restrictions to be worked out with no command alive, and so without a command's influence. */
  #settled = this.restrictions;

  /** `gitPaths` are the config files and hook folders that git's settings name. */
  constructor(private readonly policy: Policy, private readonly places: Places, private readonly gitPaths: string[]) {
    this.#closed = closedPaths(policy, places).filter((path) => isInAny(path, places.roots));
    this.#survey = new Survey(places.roots, this.#closed, policy);
  }

  /**
   * What a few calls can tell. `unchanged`: a walk would find nothing new. `calm`: nothing has changed near a restricted
   * path, and the project is too large to walk so soon again. `stirred`: something has. `due`: it is time for a walk.
   */
  glance(afterWriting: boolean): "unchanged" | "calm" | "stirred" | "due" {
    const survey = this.#survey;
    if (survey.isDue) return "due";
    if (survey.folderCount > (afterWriting ? FOLDERS_AFTER_WRITING : FOLDERS_ALWAYS)) {
      return survey.hasChanged(this.#holders) ? "stirred" : "calm";
    }
    // What commands made can change within a file, which no folder shows.
    return this.#made.size + this.#ownSecrets.size > 0 || survey.hasChanged() ? "due" : "unchanged";
  }

  /** Walks the project, and renews the restrictions if there is nothing to set aside. */
  async look({ isWriting, commandSince }: Suspects): Promise<Plant[]> {
    // A folder that a command closed could hide a repository, or a secret from the next sandbox's masks.
    let depth = 0;
    do this.#findings = await this.#survey.run(); while (isWriting && depth++ < 64 && this.#reopenFolders());
    const present = new Set(this.#findings.map(({ path }) => path));
    for (const known of [this.#trusted, this.#made, this.#ownSecrets]) {
      for (const path of known.keys()) if (!present.has(path)) known.delete(path);
    }
    const plants = [
      ...isWriting ? this.changedWatched() : [],
      ...this.#sortOut(isWriting),
      ...this.#newFiles(commandSince),
    ];
    if (plants.length === 0) this.#renewRestrictions(isWriting);
    return plants;
  }

  /** From now on, what commands made is the user's, and as closely held. */
  adopt(withRepositories: boolean): void {
    this.#ownSecrets.clear();
    if (withRepositories) { for (const path of this.#paths("repository", "link")) this.#made.delete(path); }
  }

  changedWatched(): Plant[] {
    return [...this.restrictions.watched]
      .filter(([path, target]) => target === null ? lstatOrNull(path) : linkTarget(path) !== target)
      .map(([path, target]) => ({
        path,
        restore: target === null ? undefined : () => Deno.symlinkSync(target, path),
        canWait: AGENT_SETTINGS.includes(basename(path)),
      }));
  }

  #paths(...kinds: Finding["kind"][]): string[] {
    return this.#findings.filter(({ kind }) => kinds.includes(kind)).map(({ path }) => path);
  }

  #canWrite(path: string): boolean {
    const isFrozen = isInAny(path, this.#settled.frozen) && isInAny(path, this.restrictions.frozen);
    return isInAny(path, this.places.writable) && !isFrozen;
  }

  #reopenFolders(): boolean {
    return this.#paths("closed").filter((path) => {
      const { uid, mode } = lstatOrNull(path) ?? {};
      if (this.#trusted.has(path) || !this.#canWrite(path) || uid !== Deno.uid() || !mode) return false;
      Deno.chmodSync(path, mode | 0o500);
      return (mode & 0o500) !== 0o500;
    }).length > 0;
  }

  /** Puts each new finding down to the user or to a command. */
  #sortOut(isWriting: boolean): Plant[] {
    const repositories = new Set(this.#paths("repository"));
    return this.#findings.flatMap(({ kind, path }) => {
      const check = CHECKS[kind];
      if (!check || this.#trusted.has(path)) return [];
      if (isWriting && this.#canWrite(path)) {
        this.#made.add(path);
        return check(path, repositories);
      }
      if (!this.#made.has(path) || check(path, repositories).length) {
        this.#made.delete(path);
        this.#trusted.add(path);
      }
      return [];
    });
  }

  /** `cp .env.example .env && npm test` must work, so a file born during a command is not hidden from commands. */
  #newFiles(commandSince = Infinity): Plant[] {
    const hidden = new Set(this.restrictions.hidden);
    const isNew = (path: string) =>
      commandSince < Infinity && !hidden.has(path) && this.#canWrite(path) &&
      Number(lstatOrNull(path)?.birthtime) >= commandSince - CLOCK_SLACK_MS;
    for (const path of this.#paths("secret", "unreadable")) {
      if (!this.#ownSecrets.has(path) && !isNew(path)) continue;
      const changed = lstatOrNull(path)?.ctime?.getTime();
      if (commandSince < Infinity) this.#ownSecrets.set(path, changed);
      else if (changed !== this.#ownSecrets.get(path)) this.#ownSecrets.delete(path);
    }
    return this.#paths("unwritable").filter(isNew).map((path) => ({ path, canWait: true }));
  }

  #renewRestrictions(isWriting: boolean): void {
    const { policy, places } = this, isWritable = (path: string) => isInAny(path, places.writable);
    const trusted = (...kinds: Finding["kind"][]) => this.#paths(...kinds).filter((path) => this.#trusted.has(path));
    const wanted = {
      secret: [...this.#paths("secret", "unreadable", "closed"), ...trusted("socket"), ...this.#closed]
        .filter((path) => !this.#ownSecrets.has(path)),
      guarded: [
        ...[policy.workspace, ...policy.additionalDirs].flatMap((root) =>
          AGENT_SETTINGS.map((name) => join(root, name))
        ),
        ...trusted("repository").flatMap((directory) => GIT_CONTROLS.map((name) => join(directory, name))),
        ...trusted("protected", "link"),
        ...this.#paths("unwritable"),
        ...deniedPaths("write", policy),
        ...HOME_STARTUP.map((name) => join(places.home, name)),
        // A build may make what the model may not read, but no command may start a credential store.
        ...this.#closed.filter((path) => !deniedPaths("read", policy).includes(path)),
      ].filter(isWritable),
      reserved: this.gitPaths.filter(isWritable),
      repositories: this.#paths("repository"),
    };
    // Working them out costs a few calls for each path, so it is done only when something has changed.
    const inodes = [wanted.secret, wanted.guarded, wanted.reserved].flat().map((path) => lstatOrNull(path)?.ino);
    const description = JSON.stringify([wanted, inodes]);
    if (description === this.#described && (isWriting || this.restrictions === this.#settled)) return;
    const kept = isWriting ? [...this.restrictions.watched] : [];

    this.#described = description;

    const { hidden, frozen, watched } = this.restrictions = restrict({ ...wanted, kept }, places);
    if (!isWriting) this.#settled = this.restrictions;
    this.#holders = [...new Set([...hidden, ...frozen, ...watched.keys()].map(dirname))];
  }
}
