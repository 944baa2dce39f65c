// Decides what in the project a sandbox hides and freezes, and catches what mounts cannot stop.
//
// A protected path that exists is frozen by the kernel, and so are the stand-ins for `.hubble` and git's controls. Any
// other is watched: if it appears while a sandboxed process lives, it is set aside. That is no boundary: for a while the
// file exists.

import { basename, dirname, join } from "node:path";
import { lstatOrNull } from "../../platform/paths.ts";
import type { Policy } from "../../protocol/policy.ts";
import type { GitPaths } from "../git_settings.ts";
import { isInAny, parents, type Places, resolved } from "../places.ts";
import { CommandFiles } from "./command_files.ts";
import { controlsToFill, readConfigs } from "./git_controls.ts";
import { plantsInHooks } from "./hooks.ts";
import { Indexes } from "./indexes.ts";
import { type Finding, isInPackages, pathsOf } from "./listing.ts";
import { Makers } from "./makers.ts";
import { NamedPaths } from "./named_paths.ts";
import { type Plant, plantsInConfig } from "./new_repository.ts";
import { closedPaths, deniedPaths, firstLink, linkTarget, restrict, type Restrictions } from "./restrictions.ts";
import { setAside } from "./set_aside.ts";
import { StandIns } from "./stand_ins.ts";
import { Survey } from "./survey.ts";
import { AGENT_SETTINGS, wantedIn } from "./wanted.ts";

/** All that another process needs to take a guard's last look. */
export type SavedGuard = ReturnType<Guard["save"]>;

export interface Moment {
  /** A sandboxed process could have changed the project since the last look. */
  isWriting: boolean;
  /** One still can. */
  isAlive: boolean;
  /** No folder may be put off. */
  isThorough: boolean;
}

/** What lies outside the project, such as a host socket, is looked at again after this long: at rest, and amid work. */
const LOOK_MS = 250, BUSY_LOOK_MS = 1000;
/** With this pause for each polled folder, polling takes a few percent of the time. */
const REST_MS = 0.25;
/** Past this many polled folders a look costs less than polling them once more to learn whether it is due. */
const MANY_POLLED = 256;

export class Guard implements Disposable {
  restrictions: Restrictions = { hidden: [], frozen: [], pinned: [], watched: new Map(), standIns: new Map() };
  /** What the user's git config files in the project held when the restrictions were worked out. */
  configs: ReadonlyMap<string, string> = new Map();
  readonly standIns: StandIns;
  readonly commandFiles = new CommandFiles();
  #survey: Survey;
  #named: NamedPaths;
  #closed: string[];
  #findings: Finding[] = [];
  #makers = new Makers((top) => this.#plantsInCheckout(top));
  #indexes: Indexes;
  /** Whether a change at a path can bear on the restrictions. Unset if the survey does not see all such paths. */
  #isSensitive?: (path: string) => boolean;
  #lookedAt = -Infinity;
  /** When a look was last thorough. */
  #sweptAt = -Infinity;
  #owesPackages = false;
  #described = "";
  /** Whether the last look found something that is still to be set aside. */
  #hasPlants = false;
  /** The last restrictions to be worked out with no command alive, and so without a command's influence. */
  #settled = this.restrictions;

  constructor(
    private readonly policy: Policy,
    private readonly places: Places,
    gitPaths: GitPaths,
  ) {
    this.#closed = closedPaths(policy, places).filter((path) => isInAny(path, places.roots));
    this.#named = new NamedPaths(gitPaths, policy.workspace);
    this.standIns = new StandIns(policy.stateDir, places.scratch);
    this.#indexes = new Indexes(policy.workspace, places.scratch);
    const isStandIn = (path: string) => this.standIns.isBare(path), denied = deniedPaths("read", policy).map(resolved);
    const skipped = this.#closed.filter((path) => !denied.includes(path));
    this.#survey = new Survey({ roots: places.roots, skipped, policy, isStandIn });
  }

  [Symbol.dispose](): void {
    this.#survey[Symbol.dispose]();
    this.standIns[Symbol.dispose]();
  }

  static recover({ policy, places, gitPaths, trusted, frozen, watched }: SavedGuard): Guard {
    const guard = new Guard(policy, places, gitPaths);
    for (const path of trusted) guard.#makers.trusted.add(path);
    guard.#settled = guard.restrictions = { ...guard.restrictions, frozen, watched: new Map(watched) };
    guard.standIns.recover();
    return guard;
  }

  save() {
    const { policy, places, restrictions: { frozen, watched } } = this, gitPaths = this.#named.all;
    const held = frozen.filter((path) => isInAny(path, this.#settled.frozen));
    return { policy, places, gitPaths, trusted: [...this.#makers.trusted], frozen: held, watched: [...watched] };
  }

  /** The least pause between checks that nothing calls for. */
  get restMs(): number {
    return this.#survey.polling.always * REST_MS;
  }

  /** Throws if no mount can keep a command that writes from leaving something that runs. */
  assertWritable(): void {
    const path = this.#makers.findDouble();
    if (!path) return;
    throw new Error(
      `Commands that write cannot run here: beside its .git, ${path} holds a bare repository whose config or hooks ` +
        `could run a program, and git turns to that if .git is damaged. Remove ${join(path, "HEAD")}.`,
    );
  }

  /** Whether a command may have left something in installed packages that are too many to poll each time. */
  get owesPackages(): boolean {
    return this.#owesPackages;
  }

  /** Whether a look could find something new, which it tells at less cost. */
  async isLookDue(isWriting: boolean): Promise<boolean> {
    const began = Date.now(), isTime = performance.now() - this.#lookedAt > (isWriting ? BUSY_LOOK_MS : LOOK_MS);
    if (isTime || !this.#isSensitive || this.#hasPlants || this.commandFiles.hasLostAny) return true;
    if (this.#survey.polling.always > MANY_POLLED) return true;
    const hasNews = await this.#survey.update(false, this.#isSensitive);
    this.#owesPackages ||= isWriting && this.#survey.polling.putOff > 0;
    if (hasNews || this.#makers.isAnyArmed()) return true;
    if ((await this.#indexes.check(this.#findings, this.#suspects(isWriting))).length) return true;
    this.commandFiles.forgetBefore(began);
    return false;
  }

  /** Looks at the project, and renews the restrictions if there is nothing to set aside. */
  async look({ isWriting, isAlive, isThorough }: Moment): Promise<Plant[]> {
    const survey = this.#survey, began = Date.now(), mayBeCommands = this.#suspects(isWriting);
    isThorough ||= performance.now() - this.#sweptAt > survey.polling.putOff * REST_MS;
    // A folder that a command closed could hide a repository, or a secret from the next sandbox's masks.
    let depth = 0;
    do {
      await survey.update(isThorough);
      this.#findings = survey.findings;
    } while (depth++ < 64 && this.#reopenFolders(mayBeCommands));
    this.#lookedAt = performance.now();
    if (isThorough) this.#sweptAt = this.#lookedAt;
    const plants = [
      ...isWriting ? this.#changedWatched() : [],
      ...this.#makers.sortOut(this.#findings, mayBeCommands),
      ...this.#newFiles(),
      ...await this.#indexes.check(this.#findings, mayBeCommands),
    ].filter(({ isHalfMade }) => !(isAlive && isHalfMade));
    this.#hasPlants = plants.length > 0;
    if (this.#hasPlants) return plants;
    this.#owesPackages = !isThorough && (this.#owesPackages || isWriting);
    this.commandFiles.forgetBefore(began);
    do this.standIns.overlooking((lstat) => this.#renewRestrictions(isWriting, lstat)); while (
      await this.#named.learn(this.configs)
    );
    return [];
  }

  /**
   * Resolves to what to tell the model and the user. Only with nothing left alive is a look the last word. Moving one
   * plant can make one of what pointed to it.
   */
  async setAsidePlants(isWriting: boolean): Promise<string[]> {
    const notes: string[] = [];
    for (let round = 0;; round++) {
      const plants = await this.look({ isWriting, isAlive: false, isThorough: true });
      if (plants.length === 0) return notes.filter(Boolean);
      if (round === 8) throw new Error(`Cannot set aside ${plants[0]!.path}, which a command left. Remove it.`);
      for (const plant of plants) notes.push(setAside(plant, this.policy.stateDir) ?? "");
    }
  }

  /** From the next look, what commands made is the user's, and as closely held. Returns whether there was any. */
  adopt(withRepositories: boolean): boolean {
    const hadFiles = this.commandFiles.clear();
    return withRepositories && this.#makers.adoptRepositories() || hadFiles;
  }

  #changedWatched(): Plant[] {
    // Another session's stand-in is no command's work.
    const isMade = (path: string) =>
      lstatOrNull(path) && !this.standIns.covers(path) && this.standIns.overlooking((lstat) => lstat(path));
    return [...this.restrictions.watched].flatMap(([path, target]): Plant[] => {
      // Only a folder that was missing can have become a link.
      const detour = firstLink(dirname(path));
      if (detour && this.#canWrite(detour) && !this.places.writable.includes(detour)) return [{ path: detour }];
      if (target === null ? !isMade(path) : linkTarget(path) === target) return [];
      if (target === null && this.configs.has(path)) return plantsInConfig(path);
      const restore = target === null ? undefined : () => Deno.symlinkSync(target, path);
      return [{ path, restore, canWait: AGENT_SETTINGS.includes(basename(path)) }];
    });
  }

  #canWrite(path: string): boolean {
    const isFrozen = [this.#settled, this.restrictions]
      .every(({ frozen, hidden }) => isInAny(path, frozen) || isInAny(path, hidden));
    return isInAny(path, this.places.writable) && !isFrozen && !this.standIns.covers(path);
  }

  /** Tells whether a command may have made or changed a path since it was last looked at. */
  #suspects(isWriting: boolean): (path: string) => boolean {
    const owesPackages = this.#owesPackages;
    return (path) => (isWriting || (owesPackages && isInPackages(path))) && this.#canWrite(path);
  }

  #reopenFolders(mayBeCommands: (path: string) => boolean): boolean {
    return pathsOf(this.#findings, "closed").filter((path) => {
      const { uid, mode } = lstatOrNull(path) ?? {};
      if (this.#makers.trusted.has(path) || !mayBeCommands(path) || uid !== Deno.uid() || !mode) return false;
      Deno.chmodSync(path, mode | 0o500);
      return (mode & 0o500) !== 0o500;
    }).length > 0;
  }

  #newFiles(): Plant[] {
    const hidden = new Set(this.restrictions.hidden), files = this.commandFiles;
    const isCandidate = (path: string) => !hidden.has(path) && this.#canWrite(path);
    files.sortOut(pathsOf(this.#findings, "secret", "unreadable"), isCandidate);
    return pathsOf(this.#findings, "unwritable").filter((path) => files.isNew(path) && isCandidate(path))
      .map((path) => ({ path, canWait: true }));
  }

  #plantsInCheckout(top: string): Plant[] {
    return this.#named.hooksOf(top).flatMap(({ folder, original }) => plantsInHooks(top, folder, original))
      .filter(({ path }) => this.#canWrite(path));
  }

  #renewRestrictions(isWriting: boolean, lstat: typeof lstatOrNull): void {
    const { policy, places } = this, findings = this.#findings;
    const trusted = findings.filter(({ path }) => this.#makers.trusted.has(path));
    const wanted = wantedIn({ policy, places, closed: this.#closed, findings, trusted, named: this.#named });
    wanted.secret = wanted.secret.filter((path) => !this.commandFiles.isOwn(path));
    // Working them out costs a few calls for each path, so it is done only when something has changed.
    const paths = [...wanted.secret, ...wanted.guarded, ...wanted.reserved, ...wanted.awaited],
      infos = paths.map((path) => lstat(path));
    const description = JSON.stringify([wanted, infos.map((info) => [info?.ino, info?.isFile && info.mtime])]);
    if (description === this.#described && (isWriting || this.restrictions === this.#settled)) return;
    const isUsers = (path: string) => this.standIns.covers(path) && lstat(path);
    const kept = isWriting ? [...this.restrictions.watched].filter(([path]) => !isUsers(path)) : [];
    this.#described = description;
    this.configs = readConfigs(wanted.settings, new Map(kept));
    const blanks = [...controlsToFill(pathsOf(trusted, "repository"), this.configs), ...wanted.blanks];
    const { hidden, frozen, watched } = this.restrictions = restrict({ ...wanted, kept, blanks }, places, lstat);
    if (!isWriting) this.#settled = this.restrictions;
    const held = [...hidden, ...frozen, ...watched.keys()], hookFolders = new Set(wanted.hookFolders);
    const sensitive = new Set([...held, ...paths].flatMap((path) => [path, ...parents(path)]));
    const isSeen = held.every((path) => places.roots.includes(path) || this.#survey.knows(dirname(path)));
    this.#isSensitive = isSeen ? (path) => sensitive.has(path) || hookFolders.has(dirname(path)) : undefined;
  }
}
