// A snapshot of a folder. Each folder is a blob that names its children's, so two snapshots share all that is unchanged.

import { join, relative, sep } from "node:path";
import type { CheckpointStore } from "../store/checkpoints.ts";
import { hashBytes, hashOf, kindOf, type State } from "./state.ts";

export interface Tree {
  /** Set once the tree is in the store, after which it never changes. */
  id?: string;
  /** The folder's own stamp when it was listed. A negative stamp was too fresh to be trusted, here and in `stamps`. */
  stamp: number;
  /** Identifies the rules that decided which entries are left unsaved. */
  rules: string;
  /** How many entries there are here and below. */
  size: number;
  /** Sorted. */
  names: string[];
  stamps: number[];
  inodes: number[];
  /** One for each name, joined by NULs: most are never looked at, and one string loads far quicker. */
  states: string;
  children: Map<string, Tree>;
}

export interface Difference {
  path: string;
  before: State;
  after: State;
  /** The inode of what was there before. */
  oldInode?: number;
}

export const emptyTree = (): Tree => ({
  stamp: 0,
  rules: "",
  size: 0,
  names: [],
  stamps: [],
  inodes: [],
  states: "",
  children: new Map(),
});

export const statesOf = (tree: Tree): State[] => tree.states ? tree.states.split("\0") as State[] : [];

const encoder = new TextEncoder(), decoder = new TextDecoder();

/** Gives an id to each folder that lacks one, and passes its blob to `add`. */
export async function saveTree(tree: Tree, add: (hash: string, bytes: Uint8Array) => void): Promise<string> {
  if (tree.id) return tree.id;
  const children = await Promise.all(
    [...tree.children].map(async ([name, child]) => [name, await saveTree(child, add)]),
  );
  const head = JSON.stringify([tree.stamp, tree.rules, tree.size, tree.names, tree.stamps, tree.inodes, children]);
  const bytes = encoder.encode(`${head}\n${tree.states}`);
  tree.id = await hashBytes(bytes);
  add(tree.id, bytes);
  return tree.id;
}

export function loadTree(store: CheckpointStore, id: string): Tree {
  const text = decoder.decode(store.blob(id));
  const headEnd = text.indexOf("\n");
  const [stamp, rules, size, names, stamps, inodes, childIds] = JSON.parse(text.slice(0, headEnd));
  const children = new Map<string, Tree>();
  for (const [name, childId] of childIds) children.set(name, loadTree(store, childId));
  return { id, stamp, rules, size, names, stamps, inodes, states: text.slice(headEnd + 1), children };
}

/** Every blob that `tree` is made of or refers to. */
export function* blobsOf(tree: Tree): Generator<string> {
  yield tree.id!;
  for (const state of statesOf(tree)) if (kindOf(state) === "file") yield hashOf(state)!;
  for (const child of tree.children.values()) yield* blobsOf(child);
}

/** The state of a path below `root`, or undefined where the snapshot does not tell. */
export function stateIn(tree: Tree, root: string, path: string): State | undefined {
  let folder: Tree | undefined = tree, state: State | undefined;
  for (const name of relative(root, path).split(sep)) {
    state = folder ? statesOf(folder)[folder.names.indexOf(name)] ?? "absent" : "absent";
    if (kindOf(state) === "unsaved") return undefined;
    folder = folder?.children.get(name);
  }
  return state;
}

/** Each path whose state or inode differs, a folder ahead of what is in it. */
export function* differences(path: string, old = emptyTree(), now = emptyTree()): Generator<Difference> {
  if (old.id === now.id) return;
  const oldStates = statesOf(old), newStates = statesOf(now);
  // Both lists of names are sorted, so they are walked side by side.
  for (let i = 0, j = 0; i < old.names.length || j < now.names.length;) {
    const oldName = old.names[i], newName = now.names[j];
    const name = newName === undefined || (oldName !== undefined && oldName < newName) ? oldName! : newName;
    const was = name === oldName ? i++ : -1, is = name === newName ? j++ : -1;
    const before = oldStates[was] ?? "absent", after = newStates[is] ?? "absent", oldInode = old.inodes[was];
    // Where one side is unsaved, nothing is known of what lay below it, and only the stamps can be compared.
    const isOpaque = before.startsWith("unsaved") || after.startsWith("unsaved");
    const differs = before === after
      ? oldInode !== now.inodes[is]
      : !(isOpaque && Math.abs(old.stamps[was]!) === Math.abs(now.stamps[is]!));
    if (differs) yield { path: join(path, name), before, after, oldInode };
    const oldChild = old.children.get(name), newChild = now.children.get(name);
    if (!isOpaque && oldChild !== newChild) yield* differences(join(path, name), oldChild, newChild);
  }
}
