// What all sandboxes share: keep an enclosure that fits the project as it is now, and replace it when it does not.

import { dirname, join } from "node:path";
import { isProtected } from "../../gate/paths.ts";
import { isSecretFile } from "../../gate/secret_files.ts";
import { isInside } from "../../platform/paths.ts";
import { messageOf } from "../../protocol/errors.ts";
import { isInAny, type Places } from "../places.ts";
import { Janitor, quote } from "../process_tree.ts";
import type { Backend, CommandRequest, SandboxOptions } from "../sandbox.ts";
import { Guard, type Restrictions } from "./guard.ts";
import { GIT_CONTROLS, type Plant } from "./new_repository.ts";
import { setAside, setAsideScript } from "./set_aside.ts";

/** A running sandbox with fixed mounts. Disposing of it resolves when all of its processes are gone. */
export interface Enclosure extends Pick<Backend, "start" | "expose" | typeof Symbol.asyncDispose> {
  /** Whether it is alive and the current restrictions hold in it. A mount drops when the host replaces its file. */
  isSound(): boolean;
  /** Whether a process that can write the workspace is alive. */
  isWriting(): boolean | Promise<boolean>;
}

const RESTARTED = "The sandbox was restarted, as it is when a secret or protected file changes. That stopped all " +
  "running commands and jobs: start again those that you need.";
const TICK_MS = 500;

export class GuardedBackend implements Backend {
  #guard: Guard;
  #janitor?: Janitor;
  #enclosure?: Enclosure;
  #watching?: { restrictions: Restrictions; watcher?: Deno.FsWatcher };
  #queue: Promise<unknown> = Promise.resolve();
  #tick?: ReturnType<typeof setTimeout>;
  #running = 0;
  /** A sandboxed process could write since the project was last walked. */
  #isSuspect = false;
  #isClosed = false;
  #notes: string[] = [];

  constructor(
    private readonly options: SandboxOptions,
    private readonly places: Places,
    gitPaths: string[],
    private readonly enclose: (current: () => Restrictions) => Promise<Enclosure>,
  ) {
    this.#guard = new Guard(options.policy, places, gitPaths);
    if (Deno.build.os === "windows") return;
    // The pause lets the kernel finish ending the sandbox. Go leaves folders that cannot be emptied as they are.
    this.#janitor = new Janitor(`scratch=${quote(places.scratch)}
[ "$state" = closed ] || sleep 0.3
[ "$state" = suspect ] && . "$scratch/set-aside.sh"
rm -rf "$scratch" || { chmod -R u+rwx "$scratch"; rm -rf "$scratch"; }`);
  }

  /** Starts the first enclosure, which shows whether this back end works here. */
  async opened(): Promise<this> {
    try {
      await this.#inTurn(() => this.#ready(true));
      return this;
    } catch (error) {
      await this[Symbol.asyncDispose]();
      throw error;
    }
  }

  start(request: CommandRequest) {
    return this.#inTurn(async () => {
      const enclosure = await this.#ready(false), writes = request.access === "workspace";
      if (writes) await this.#suspect(true);
      const running = await enclosure.start(request);
      this.#running++;
      this.#keepChecking();
      const exited = running.exited.then(async ({ code, blocked }) => {
        this.#running--;
        await (writes ? this.#checkSoon(false) : this.#queue);
        return { code, blocked: [...blocked, ...request.isJob ? this.#notes : this.#notes.splice(0)] };
      });
      return { exited, kill: running.kill };
    });
  }

  expose(port: number): Promise<number> {
    return this.#enclosure?.expose?.(port) ?? Promise.resolve(port);
  }

  refresh(): void {
    this.#checkSoon(true).then(() => this.#isSuspect || this.#guard.adopt());
  }

  beforeWrite(path?: string): Promise<void> {
    return this.#inTurn(async () => {
      if (!this.#isSuspect) return;
      if (path) {
        const { watched, frozen } = this.#guard.restrictions;
        const isWatched = isInAny(path, [...watched.keys()]) || isProtected(path, this.options.policy);
        if (!isWatched || isInAny(path, frozen)) return;
        await this.#stop(RESTARTED);
      }
      await this.#check(true);
    });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#inTurn(async () => {
      try {
        await this.#stop();
        if (this.#isSuspect) await this.#check(true);
      } finally {
        this.#isClosed = true;
        clearTimeout(this.#tick);
        this.#watching?.watcher?.close();
        if (!this.#isSuspect) await this.#janitor?.tell("closed");
        await (this.#janitor?.[Symbol.asyncDispose]() ?? Deno.remove(this.places.scratch, { recursive: true }));
      }
    });
  }

  #inTurn<T>(task: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(() =>
      this.#isClosed ? Promise.reject(new Error("The sandbox has closed.")) : task()
    );
    this.#queue = result.catch(() => {});
    return result;
  }

  async #ready(mustWalk: boolean): Promise<Enclosure> {
    await this.#check(mustWalk || !this.#enclosure);
    return this.#enclosure ??= await this.enclose(() => this.#guard.restrictions);
  }

  /** A check that fails leaves nothing running unchecked. */
  #checkSoon(mustWalk: boolean): Promise<void> {
    return this.#inTurn(() => this.#check(mustWalk).catch((error) => this.#stop(messageOf(error)))).catch(() => {});
  }

  #keepChecking(): void {
    if (this.#tick !== undefined) return;
    this.#tick = setTimeout(async () => {
      await this.#checkSoon(false);
      this.#tick = undefined;
      if (!this.#isClosed && (this.#isSuspect || this.#running)) this.#keepChecking();
    }, TICK_MS);
    Deno.unrefTimer(this.#tick);
  }

  async #check(mustWalk: boolean): Promise<void> {
    const guard = this.#guard, wasWriting = this.#isSuspect && await this.#enclosure?.isWriting();
    const walks = mustWalk || guard.survey.isDue || guard.changedWatched().length > 0 ||
      this.#enclosure?.isSound() === false;
    if (!walks) return;
    let plants: Plant[] = await guard.look(this.#isSuspect);
    const isStale = plants.length > 0 || this.#enclosure?.isSound() === false;
    if (isStale) {
      await this.#stop(plants.length ? undefined : RESTARTED);
      // Only with nothing left alive is a look the last word. Moving one plant can make one of what pointed to it.
      for (let round = 0; (plants = await guard.look(this.#isSuspect)).length; round++) {
        if (round === 8) throw new Error(`Cannot set aside ${plants[0]!.path}, which a command left. Remove it.`);
        const notes = plants.flatMap((plant) => setAside(plant, this.options.policy.stateDir) ?? []);
        notes.forEach((note) => this.options.warn?.(note));
        this.#notes.push(...notes.slice(0, 5).map((note) => `${note} If it is needed, ask the user.`));
      }
    }
    await this.#suspect(Boolean(wasWriting) && !isStale);
    this.#watch(guard.restrictions);
  }

  async #suspect(isSuspect: boolean): Promise<void> {
    this.#isSuspect = isSuspect;
    await this.#janitor?.tell(isSuspect ? "suspect" : "clear");
  }

  /** `note` is for the model, if this ends anything. */
  async #stop(note?: string): Promise<void> {
    const enclosure = this.#enclosure;
    this.#enclosure = undefined;
    if (note && enclosure && (this.#running > 0 || await enclosure.isWriting())) this.#notes.push(note);
    await enclosure?.[Symbol.asyncDispose]();
  }

  /** Reacts within milliseconds where it matters most. Should the system have no watches left, the tick remains. */
  #watch(restrictions: Restrictions): void {
    if (this.#watching?.restrictions === restrictions) return;
    this.#watching?.watcher?.close();
    this.#watching = { restrictions };
    const { hidden, frozen, pinned, watched } = restrictions, { workspace, stateDir } = this.options.policy;
    const git = join(workspace, ".git"), isHeld = [...frozen, ...pinned].some((path) => isInside(path, git));
    const newRepository = isHeld || watched.has(git) ? [] : [git, ...GIT_CONTROLS.map((name) => join(git, name))];
    Deno.writeTextFileSync(join(this.places.scratch, "set-aside.sh"), setAsideScript(watched, newRepository, stateDir));
    const paths = new Set([...hidden, ...frozen, ...watched.keys()]);
    (async () => {
      const folders = [...new Set([...paths].map(dirname))];
      let isQueued = false;
      for await (const event of this.#watching!.watcher = Deno.watchFs(folders, { recursive: false })) {
        const matters = event.kind !== "access" && event.paths.some((path) => paths.has(path) || isSecretFile(path));
        if (!matters || isQueued || !(this.#isSuspect || this.#running)) continue;
        isQueued = true;
        this.#checkSoon(true).then(() => isQueued = false);
      }
    })().catch(() => {});
  }
}
