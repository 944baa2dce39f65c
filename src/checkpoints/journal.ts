// Compares the disk with what a watch last saw, and writes the differences down as the turn's changes.

import { isInside } from "../platform/paths.ts";
import { CheckpointStore } from "../store/checkpoints.ts";
import { Scanner } from "./scan.ts";
import { hashOf, type Reading, readState, type State } from "./state.ts";
import { type Difference, differences, stateIn, type Tree } from "./tree.ts";
import { isAgentsChange, type Watch } from "./watch.ts";

export interface SessionRef {
  home: string;
  sessionId: string;
}

/** One session's part of the store. */
export class Journal implements Disposable {
  readonly store: CheckpointStore;
  readonly sessionId: string;
  readonly scanners = new Map<string, Scanner>();

  constructor({ home, sessionId }: SessionRef) {
    this.store = new CheckpointStore(home);
    this.sessionId = sessionId;
  }

  [Symbol.dispose](): void {
    this.#dropScanners();
    this.store[Symbol.dispose]();
  }

  loadWatch(): Watch | undefined {
    const saved = this.store.watch(this.sessionId);
    return saved ? JSON.parse(saved) : undefined;
  }

  saveWatch(watch: Watch): void {
    this.store.setWatch(this.sessionId, JSON.stringify(watch));
  }

  /** Records the last changes of the open turn, if there is one. It may be that of a process that was killed. */
  async closeWatch(watch = this.loadWatch()): Promise<void> {
    if (!watch) return;
    await this.catchUp(watch, watch.scannedAt !== undefined);
    this.store.deleteWatch(this.sessionId);
  }

  /** About how many entries a scan would look at. */
  scanCost(watch: Watch): number {
    return Object.entries(watch.trees).reduce((sum, [root, id]) => sum + this.#scanner(root).cost(id), 0);
  }

  /** Takes in what is at some paths now, then calls `save` in the same transaction. */
  async observe(watch: Watch, paths: string[], when: "before" | "after", save: () => void): Promise<void> {
    const readings = await readStates(paths);
    this.store.transaction(() => {
      for (const [path, reading] of readings) this.#take(watch, path, reading, when === "after");
      save();
    });
  }

  /** Records what has changed at the paths that file tools touched and, `withScan`, in the roots. Saves the watch. */
  async catchUp(watch: Watch, withScan: boolean): Promise<void> {
    const sweeps = this.store.sweepCount(), startedAt = Date.now();
    const scans: [root: string, old: Tree | undefined, now: Tree | undefined][] = [];
    for (const root of withScan ? watch.scope.roots : []) {
      scans.push([root, this.#tree(watch, root), await this.#scanner(root).scan(watch.scope, watch.trees[root])]);
    }
    const readings = await readStates(Object.keys(watch.known));
    const isSaved = this.store.transaction(() => {
      // Another process has cleared out blobs that nothing referred to, perhaps some of this scan's.
      if (this.store.sweepCount() !== sweeps) return false;
      for (const [path, reading] of readings) this.#take(watch, path, reading, false);
      for (const [root, old, now] of scans) this.#takeScan(watch, root, old, now);
      for (const [path, { state }] of readings) if (this.#scannedState(watch, path) === state) delete watch.known[path];
      if (withScan) Object.assign(watch, { scannedAt: startedAt, commandRan: false, spans: [] });
      this.saveWatch(watch);
      return true;
    });
    if (isSaved) return;
    this.#dropScanners();
    await this.catchUp(watch, withScan);
  }

  #take(watch: Watch, path: string, { state: after, bytes }: Reading, justWritten: boolean): void {
    const before = watch.known[path] ?? this.#scannedState(watch, path);
    watch.known[path] = after;
    if (before === after) return;
    if (before) this.#record(watch, { path, before, after }, justWritten || this.#isAgents(watch, path));
    // What the agent has just written needs no copy: its next change in this turn continues the same run.
    if (bytes && !justWritten) this.store.addBlob(hashOf(after)!, bytes);
  }

  #takeScan(watch: Watch, root: string, old: Tree | undefined, now: Tree | undefined): void {
    if (old && now) {
      for (const change of differences(root, old, now)) {
        if (!(change.path in watch.known)) this.#record(watch, change, this.#isAgents(watch, change.path));
      }
    } else if (watch.commandRan) {
      this.#record(watch, { path: root, before: "unsaved:tree:0", after: "unsaved:tree:1" }, true);
    }
    if (now) this.store.setSnapshot(root, watch.trees[root] = now.id!);
    else delete watch.trees[root];
  }

  /** A run of changes to a path by one party is kept as one, so a turn copies a file once however often it is edited. */
  #record(watch: Watch, change: Difference, isAgents: boolean): void {
    const { turn, scope: { workspace } } = watch, byAgent = isAgents ? 1 : 0;
    const last = this.store.lastChange(this.sessionId, turn, change.path);
    const continues = last?.byAgent === byAgent && last.after === change.before;
    const before = continues ? last.before : change.before;
    if (continues) this.store.deleteChange(last.id);
    if (before !== change.after) this.store.addChange(this.sessionId, { ...change, before, byAgent, turn, workspace });
  }

  #isAgents(watch: Watch, path: string): boolean {
    return isAgentsChange(watch, path, (folder) => this.#scannedState(watch, folder)?.startsWith("folder") === false);
  }

  #scannedState(watch: Watch, path: string): State | undefined {
    const root = watch.scope.roots.find((root) => root !== path && isInside(path, root)),
      tree = root && this.#tree(watch, root);
    return tree ? stateIn(tree, root, path) : undefined;
  }

  #tree(watch: Watch, root: string): Tree | undefined {
    const id = watch.trees[root];
    return id ? this.#scanner(root).tree(id) : undefined;
  }

  #scanner(root: string): Scanner {
    if (!this.scanners.has(root)) this.scanners.set(root, new Scanner(this.store, root));
    return this.scanners.get(root)!;
  }

  #dropScanners(): void {
    for (const scanner of this.scanners.values()) scanner[Symbol.dispose]();
    this.scanners.clear();
  }
}

function readStates(paths: string[]): Promise<[string, Reading][]> {
  return Promise.all(paths.map(async (path): Promise<[string, Reading]> => [path, await readState(path)]));
}
