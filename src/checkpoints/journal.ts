// Compares the disk with what a watch last saw, and writes the differences down as the turn's changes.

import { isInside } from "../platform/paths.ts";
import type { CheckpointStore } from "../store/checkpoints.ts";
import { scan, TooLarge } from "./scan.ts";
import { hashOf, type Reading, readState, type State } from "./state.ts";
import { type Difference, differences, loadTree, stateIn, type Tree } from "./tree.ts";
import { isAgentsChange, type Watch } from "./watch.ts";

export interface Journal {
  store: CheckpointStore;
  sessionId: string;
  /** The tree last loaded or made for each root. */
  trees: Map<string, Tree>;
  /** The limit that each root has hit. It is not tried again by this process. */
  tooLarge: Map<string, string>;
}

export function newJournal(store: CheckpointStore, sessionId: string): Journal {
  return { store, sessionId, trees: new Map(), tooLarge: new Map() };
}

export function loadWatch({ store, sessionId }: Journal): Watch | undefined {
  const saved = store.watch(sessionId);
  return saved ? JSON.parse(saved) : undefined;
}

export function saveWatch({ store, sessionId }: Journal, watch: Watch): void {
  store.setWatch(sessionId, JSON.stringify(watch));
}

function treeOf(journal: Journal, root: string, id: string | undefined): Tree | undefined {
  if (!id) return undefined;
  if (journal.trees.get(root)?.id !== id) journal.trees.set(root, loadTree(journal.store, id));
  return journal.trees.get(root);
}

/** How many entries a scan has to look at. */
export function scanSize(journal: Journal, watch: Watch): number {
  return Object.entries(watch.trees).reduce((sum, [root, id]) => sum + treeOf(journal, root, id)!.size, 0);
}

function scannedState(journal: Journal, watch: Watch, path: string): State | undefined {
  const root = watch.scope.roots.find((root) => isInside(path, root));
  const tree = root && treeOf(journal, root, watch.trees[root]);
  return tree ? stateIn(tree, root, path) : undefined;
}

/** A run of changes to one path by one party is kept as one, so a turn stores a file once however often it is edited. */
function record({ store, sessionId }: Journal, watch: Watch, change: Difference, isAgents: boolean): void {
  const byAgent = isAgents ? 1 : 0, last = store.lastChange(sessionId, watch.turn, change.path);
  const continues = last?.byAgent === byAgent && last.after === change.before;
  const before = continues ? last.before : change.before;
  if (continues) store.deleteChange(last.id);
  if (before === change.after) return;
  store.addChange(sessionId, { ...change, before, byAgent, turn: watch.turn, workspace: watch.scope.workspace });
}

/** Takes in what is at `path` now. Call it in a transaction that also saves the watch. */
export function observe(journal: Journal, watch: Watch, path: string, reading: Reading, isAgents?: true): void {
  const before = watch.known[path] ?? scannedState(journal, watch, path), after = reading.state;
  if (before && before !== after) {
    record(journal, watch, { path, before, after }, isAgents ?? isAgentsChange(watch, path));
  }
  // What the agent has just written needs no copy: its next change in this turn continues the same run.
  if (reading.bytes && before !== after && !isAgents) journal.store.addBlob(hashOf(after)!, reading.bytes);
  watch.known[path] = after;
}

export function readStates(paths: string[]): Promise<[string, Reading][]> {
  return Promise.all(paths.map(async (path): Promise<[string, Reading]> => [path, await readState(path)]));
}

async function scanRoot(
  journal: Journal,
  watch: Watch,
  root: string,
): Promise<{ root: string; old?: Tree; now?: Tree }> {
  const old = treeOf(journal, root, watch.trees[root]);
  if (journal.tooLarge.has(root)) return { root };
  try {
    const previous = old ?? treeOf(journal, root, journal.store.snapshot(root));
    return { root, old, now: await scan(journal.store, { ...watch.scope, root, previous, keepSaved: !!old }) };
  } catch (error) {
    if (!(error instanceof TooLarge)) throw error;
    journal.tooLarge.set(root, error.message);
    return { root };
  }
}

/**
 * Records all that has changed since the watch last looked, and saves it. The roots are scanned if `withScan`;
 * otherwise only the paths that file tools have touched are read.
 */
export async function catchUp(journal: Journal, watch: Watch, withScan: boolean): Promise<void> {
  const { store } = journal, sweeps = store.sweepCount(), startedAt = Date.now();
  const scans: Awaited<ReturnType<typeof scanRoot>>[] = [];
  if (withScan) { for (const root of watch.scope.roots) scans.push(await scanRoot(journal, watch, root)); }
  const readings = await readStates(Object.keys(watch.known));
  const isSaved = store.transaction(() => {
    // Another process has cleared out blobs that nothing referred to, perhaps some of this scan's.
    if (store.sweepCount() !== sweeps) return false;
    for (const [path, reading] of readings) observe(journal, watch, path, reading);
    for (const { root, old, now } of scans) {
      for (const change of old && now ? differences(root, old, now) : []) {
        if (!(change.path in watch.known)) record(journal, watch, change, isAgentsChange(watch, change.path));
      }
      if (watch.commandRan && !(old && now)) {
        record(journal, watch, { path: root, before: "unsaved:tree:0", after: "unsaved:tree:1" }, true);
      }
      delete watch.trees[root];
      if (!now) continue;
      journal.trees.set(root, now);
      store.setSnapshot(root, watch.trees[root] = now.id!);
    }
    for (const [path, { state }] of readings) {
      if (scannedState(journal, watch, path) === state) delete watch.known[path];
    }
    if (withScan) Object.assign(watch, { scannedAt: startedAt, commandRan: false, spans: [] });
    saveWatch(journal, watch);
    return true;
  });
  if (isSaved) return;
  journal.trees.clear();
  await catchUp(journal, watch, withScan);
}

/** Records the last changes of the session's open turn, if it has one. It may be that of a process that was killed. */
export async function closeWatch(journal: Journal, watch = loadWatch(journal)): Promise<void> {
  if (!watch) return;
  await catchUp(journal, watch, watch.commandRan);
  journal.store.deleteWatch(journal.sessionId);
}
