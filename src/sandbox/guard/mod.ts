// What all sandboxes share: keep an enclosure that fits the project as it is now, and replace it when it does not.

import { dirname } from "node:path";
import { isProtected } from "../../gate/paths.ts";
import { serial } from "../../platform/serial.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { GitPaths } from "../git_settings.ts";
import { isInAny, type Places } from "../places.ts";
import type { Backend, CommandRequest, SandboxOptions } from "../sandbox.ts";
import { Guard } from "./guard.ts";
import { plantsInConfig } from "./new_repository.ts";
import type { Restrictions } from "./restrictions.ts";
import { setAside } from "./set_aside.ts";
import type { StandIns } from "./stand_ins.ts";
import { Sweeper } from "./sweeper.ts";
import { watch } from "./watch.ts";

/** A running sandbox with fixed mounts. Disposing of it resolves when all of its processes are gone. */
export interface Enclosure extends Pick<Backend, "start" | "expose" | typeof Symbol.asyncDispose> {
  isAlive(): boolean;
  /** Whether the current restrictions hold in it. A mount drops when the host replaces the file under it. */
  isSound(): boolean;
  /** Whether a process that can write the workspace is alive. */
  isWriting(): boolean | Promise<boolean>;
  /** The least pause between checks, if asking that is slow. */
  restMs?(): number;
}

/** A back end that goes by mounts takes the stand-ins just before it starts whatever can write. */
export type Enclose = (current: () => Restrictions, standIns: StandIns) => Promise<Enclosure>;

const RESTARTED = "The sandbox was restarted, as it is when a secret or protected file changes. That stopped all " +
  "running commands and jobs: start again those that you need.";
const MAX_NOTES = 5;
/** The least pause between checks while a command lives. */
const TICK_MS = 100;

export class GuardedBackend implements Backend {
  #guard: Guard;
  #sweeper: Sweeper;
  #enclosure?: Enclosure;
  #watching?: { restrictions: Restrictions; watcher: Disposable };
  #queue = serial();
  #tick?: ReturnType<typeof setTimeout>;
  #running = new Set<CommandRequest>();
  /** Whether a process that can write the project has been alive since the last check. */
  #mayHaveWritten = false;
  /** Git's config files as they were when the enclosure last held them. */
  #heldConfigs: Guard["configs"] = new Map();
  #isCheckQueued = false;
  #isClosed = false;
  #notes: string[] = [];

  constructor(
    private readonly options: SandboxOptions,
    places: Places,
    gitPaths: GitPaths,
    private readonly enclose: Enclose,
  ) {
    this.#guard = new Guard(options.policy, places, gitPaths);
    this.#sweeper = new Sweeper(places.scratch);
  }

  /** Starts the first enclosure, which shows whether it can be done. */
  async opened(): Promise<this> {
    try {
      await this.#inTurn(() => this.#ready());
      return this;
    } catch (error) {
      await this[Symbol.asyncDispose]();
      throw error;
    }
  }

  start(request: CommandRequest) {
    return this.#inTurn(async () => {
      const writes = request.access === "workspace", running = await this.#launch(request);
      this.#running.add(request);
      this.#keepChecking();
      const exited = running.exited.then(async ({ code, blocked }) => {
        this.#running.delete(request);
        await (writes ? this.#checkSoon() : this.#queue(() => Promise.resolve()));
        return { code, blocked: [...blocked, ...request.isJob ? this.#notes : this.#notes.splice(0)] };
      });
      return { exited, kill: running.kill };
    });
  }

  expose(port: number): Promise<number> {
    return this.#inTurn(async () => {
      const opened = await (await this.#ready()).expose?.(port) ?? port;
      if (!this.#mayHaveWritten) this.#guard.standIns.withdraw();
      return opened;
    });
  }

  refresh(): void {
    // As one piece of work, since the second check may restart the sandbox under a command that came between.
    this.#inTurn(async () => {
      await this.#checkOrStop(true);
      if (this.#guard.adopt(!this.#mayHaveWritten)) await this.#checkOrStop(true);
    }).catch(() => {});
  }

  beforeWrite(path?: string): Promise<void> {
    return this.#inTurn(async () => {
      if (!this.#isUnchecked()) return;
      if (path) {
        const { watched, frozen } = this.#guard.restrictions;
        const isWatched = isInAny(path, [...watched.keys()]) || isProtected(path, this.options.policy);
        if (!isWatched || isInAny(path, frozen) || this.#guard.standIns.covers(dirname(path))) return;
        await this.#stop(RESTARTED);
      }
      await this.#check(true);
    });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#inTurn(async () => {
      try {
        await this.#stop();
        if (this.#isUnchecked()) await this.#check(true);
        this.#guard.standIns.release();
        await this.#sweeper.tell("done");
      } finally {
        this.#isClosed = true;
        clearTimeout(this.#tick);
        this.#watching?.watcher[Symbol.dispose]();
        this.#guard[Symbol.dispose]();
        await this.#sweeper[Symbol.asyncDispose]();
      }
    });
  }

  #inTurn<T>(task: () => Promise<T>): Promise<T> {
    return this.#queue(() => this.#isClosed ? Promise.reject(new Error("The sandbox has closed.")) : task());
  }

  async #launch(request: CommandRequest, triesLeft = 3): ReturnType<Enclosure["start"]> {
    const guard = this.#guard;
    let enclosure = await this.#ready();
    if (request.access === "workspace") {
      guard.assertWritable();
      await this.#sweeper.tell("writing");
      if (!guard.standIns.place(guard.restrictions.standIns)) {
        await this.#stop(RESTARTED);
        enclosure = await this.#ready();
      }
      this.#mayHaveWritten = true;
      if (!request.isJob) guard.commandFiles.mark(true);
    }
    const { restrictions } = guard;
    try {
      return await enclosure.start(request);
    } catch (error) {
      // No command's end will undo the above. And a path may have gone just before it was mounted.
      await this.#check(true);
      this.#keepChecking();
      if (guard.restrictions === restrictions || triesLeft === 0) throw error;
      return this.#launch(request, triesLeft - 1);
    }
  }

  async #ready(): Promise<Enclosure> {
    await this.#check(!this.#enclosure);
    if (this.#enclosure) return this.#enclosure;
    const guard = this.#guard;
    guard.standIns.release();
    this.#enclosure = await this.enclose(() => guard.restrictions, guard.standIns);
    this.#heldConfigs = guard.configs;
    guard.standIns.withdraw();
    return this.#enclosure;
  }

  #checkSoon(): Promise<void> {
    return this.#inTurn(() => {
      this.#isCheckQueued = false;
      return this.#checkOrStop(false);
    }).catch(() => {});
  }

  /** A check that fails leaves nothing running unchecked. */
  #checkOrStop(isThorough: boolean): Promise<void> {
    return this.#check(isThorough).catch((error) => this.#stop(messageOf(error)));
  }

  #isUnchecked(): boolean {
    return this.#mayHaveWritten || this.#guard.owesPackages;
  }

  #isActive(): boolean {
    return !this.#isClosed && (this.#isUnchecked() || this.#running.size > 0);
  }

  #keepChecking(): void {
    if (this.#tick !== undefined) return;
    this.#tick = setTimeout(async () => {
      await this.#checkSoon();
      this.#tick = undefined;
      if (this.#isActive()) this.#keepChecking();
      // In turn, or it could come just after the word that a starting command is writing.
      else await this.#queue(async () => this.#isClosed || this.#isActive() || await this.#sweeper.tell("quiet"));
    }, Math.max(TICK_MS, this.#guard.restMs, this.#enclosure?.restMs?.() ?? 0));
    Deno.unrefTimer(this.#tick);
  }

  async #check(isThorough: boolean): Promise<void> {
    const guard = this.#guard, enclosure = this.#enclosure;
    const isAlive = this.#mayHaveWritten && enclosure !== undefined && await enclosure.isWriting();
    const inCommand = isAlive && [...this.#running].some(({ access, isJob }) => access === "workspace" && !isJob);
    guard.commandFiles.mark(inCommand);
    if (isThorough || enclosure?.isAlive() === false || await guard.isLookDue(this.#mayHaveWritten)) {
      const moment = { isWriting: this.#mayHaveWritten, isAlive, isThorough };
      let plants = await guard.look(moment);
      // Git may have moved or replaced a file between two of the calls that looked at it.
      if (plants.length && isAlive) plants = await guard.look(moment);
      const mustRestart = this.#isBroken();
      if (!mustRestart) this.#heldConfigs = guard.configs;
      // Cutting short a checkout that brings a `.mcp.json` would do more harm than letting it finish.
      if (!mustRestart && inCommand && plants.length && plants.every(({ canWait }) => canWait)) return;
      if (mustRestart || (plants.length && isAlive)) await this.#stop(RESTARTED);
      if (mustRestart || plants.length) await this.#setAsidePlants();
      this.#watch(guard.restrictions);
    }
    if (isAlive && this.#enclosure) return;
    this.#mayHaveWritten = false;
    guard.standIns.withdraw();
  }

  #isBroken(): boolean {
    const enclosure = this.#enclosure, { standIns, restrictions } = this.#guard;
    if (!enclosure) return false;
    const isInPlace = standIns.placed(restrictions.standIns).every((path) => standIns.covers(path));
    return !(isInPlace && enclosure.isAlive() && enclosure.isSound());
  }

  async #setAsidePlants(): Promise<void> {
    this.#report(await this.#guard.setAsidePlants(this.#mayHaveWritten));
    if (this.#isBroken()) await this.#stop(RESTARTED);
  }

  #report(all: (string | null)[]): void {
    const notes = all.filter((note) => note !== null).slice(0, MAX_NOTES);
    notes.forEach((note) => this.options.warn?.(note));
    this.#notes.unshift(...notes.map((note) => `${note} If it is needed, ask the user.`));
  }

  /** `note` is for the model, if this ends anything. */
  async #stop(note?: string): Promise<void> {
    const enclosure = this.#enclosure, wasExposed = this.#mayHaveWritten && this.#isBroken();
    this.#enclosure = undefined;
    if (note && enclosure && (this.#running.size > 0 || await enclosure.isWriting())) this.#notes.push(note);
    await enclosure?.[Symbol.asyncDispose]();
    if (!wasExposed) return;
    // Git replaces a config file to change it. That drops its mount, and until now a command could write the new one.
    const plants = [...this.#heldConfigs].flatMap(([path, text]) => plantsInConfig(path, text));
    this.#report(plants.map((plant) => setAside(plant, this.options.policy.stateDir)));
  }

  #watch(restrictions: Restrictions): void {
    if (this.#watching?.restrictions === restrictions) return;
    this.#watching?.watcher[Symbol.dispose]();
    this.#sweeper.prepare(this.#guard);
    const watcher = watch(restrictions, (path) => {
      if (this.#isCheckQueued || !this.#isActive() || this.#guard.standIns.covers(path)) return;
      this.#isCheckQueued = true;
      this.#checkSoon();
    });
    this.#watching = { restrictions, watcher };
  }
}
