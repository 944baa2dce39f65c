// Takes a snapshot of a folder. It lists only folders, and reads only files, whose stamps differ from the last one's.

import { sep } from "node:path";
import { credentialStores, isSecretFile } from "../gate/secret_files.ts";
import { lstatOrNull, realPath, userHome } from "../platform/paths.ts";
import type { CheckpointStore } from "../store/checkpoints.ts";
import { type IgnoreRules, isIgnored, rulesAbove, withRulesIn } from "./ignore_rules.ts";
import { inMegabytes, MAX_ENTRIES, MAX_SCAN_BYTES } from "./limits.ts";
import { hashOf, isMangled, kindOf, readFile, stampOf, type State, stateWithoutReading, unsaved } from "./state.ts";
import { saveTree, statesOf, type Tree } from "./tree.ts";

export interface ScanOptions {
  root: string;
  stateDir: string;
  allowSecretFiles: boolean;
  previous: Tree | undefined;
  /** Go on saving what `previous` saved, so that a command cannot hide a change by editing `.gitignore`. */
  keepSaved: boolean;
}

/** The folder is past a limit. The message says which. */
export class TooLarge extends Error {}

interface Walk extends ScanOptions {
  credentialStores: Set<string>;
  /** A file stamped at or after this time could change again and keep its stamp. */
  freshSince: number;
  entries: number;
  bytes: number;
  /** Reading waits until the whole walk is known to be within the limits. */
  unread: { path: string; info: Deno.FileInfo; states: State[]; index: number }[];
  unfinished: { tree: Tree; states: State[] }[];
}

const BATCH_FILES = 500, BATCH_BYTES = 16 * 1024 * 1024;

/** Deno rounds ctime down to the second, and the kernel's file clock lags by a tick. */
const STAMP_SLACK_MS = 1020;

const below = (folder: string, name: string) => folder.endsWith(sep) ? folder + name : folder + sep + name;

export async function scan(store: CheckpointStore, options: ScanOptions): Promise<Tree> {
  const walk: Walk = {
    ...options,
    credentialStores: new Set(credentialStores(realPath(userHome()))),
    freshSince: Date.now() - STAMP_SLACK_MS,
    entries: 0,
    bytes: 0,
    unread: [],
    unfinished: [],
  };
  const rules = rulesAbove(options.root);
  const info = lstatOrNull(options.root);
  const key = `${options.allowSecretFiles}${rules.key}`;
  const tree = info?.isDirectory && scanFolder(walk, options.root, info, options.previous, { ...rules, key }) ||
    { stamp: 0, rules: key, size: 0, names: [], stamps: [], states: "", children: new Map() };

  let blobs: [string, Uint8Array][] = [];
  const flush = () => {
    if (blobs.length) store.transaction(() => blobs.forEach((blob) => store.addBlob(...blob)));
    blobs = [];
  };
  while (walk.unread.length) {
    const reads = [];
    for (let bytes = 0; walk.unread.length && reads.length < BATCH_FILES && bytes < BATCH_BYTES;) {
      const { path, info, states, index } = walk.unread.pop()!;
      bytes += info.size;
      reads.push(
        readFile(path, info).then(({ state, bytes }) => {
          if (bytes && state !== states[index]) blobs.push([hashOf(state)!, bytes]);
          states[index] = state;
        }),
      );
    }
    await Promise.all(reads);
    if (walk.unread.length) flush();
  }
  for (const { tree, states } of walk.unfinished) tree.states = states.join("\0");
  await saveTree(tree, (hash, bytes) => blobs.push([hash, bytes]));
  flush();
  return tree;
}

function trustedStamp(walk: Walk, info: Deno.FileInfo): number {
  return Number(info.ctime) < walk.freshSince ? stampOf(info) : -stampOf(info);
}

function list(walk: Walk, path: string): string[] | undefined {
  const names = new Set<string>();
  try {
    if (Deno.realPathSync(path) !== path) return undefined;
    for (const { name } of Deno.readDirSync(path)) {
      if (below(path, name) !== walk.stateDir && names.add(name).size > MAX_ENTRIES) break;
    }
  } catch {
    return undefined;
  }
  return [...names].sort();
}

/** Returns `old` itself if nothing in it has changed, and undefined if the folder cannot be listed. */
function scanFolder(walk: Walk, path: string, info: Deno.FileInfo, old: Tree | undefined, outer: IgnoreRules) {
  const listed = old?.stamp === stampOf(info) ? old.names : list(walk, path);
  if (!listed) return undefined;
  walk.entries += listed.length;
  if (walk.entries > MAX_ENTRIES) throw new TooLarge(`more than ${MAX_ENTRIES.toLocaleString("en")} files and folders`);
  const rules = listed.includes(".gitignore") ? withRulesIn(outer, path) : outer;
  const sameRules = old?.rules === rules.key;
  const tree: Tree = {
    stamp: trustedStamp(walk, info),
    rules: rules.key,
    size: 0,
    names: [],
    stamps: [],
    states: "",
    children: new Map(),
  };
  const oldStates = old ? statesOf(old) : [], states: State[] = [];
  const oldIndexes = listed === old?.names ? undefined : new Map(old?.names.map((name, i) => [name, i]));
  let isSame = sameRules && !oldIndexes;

  for (const [i, name] of listed.entries()) {
    const entry = below(path, name), info = lstatOrNull(entry);
    if (!info && !isMangled(name)) {
      isSame = false;
      continue;
    }
    const oldIndex = oldIndexes ? oldIndexes.get(name) ?? -1 : i;
    const oldState = oldStates[oldIndex], oldChild = old?.children.get(name);
    const entryStamp = info ? trustedStamp(walk, info) : 1;
    const isUntouched = entryStamp > 0 && entryStamp === old?.stamps[oldIndex];
    let state: State | undefined = info
      ? sameRules && isUntouched ? oldState : withheld(walk, entry, info)
      : "unsaved:name:0";
    if (info && !state && isIgnored(rules, entry, info.isDirectory)) {
      const wasSaved = oldState !== undefined && kindOf(oldState) !== "unsaved";
      // A key that matches no rules makes the next turn decide afresh.
      if (walk.keepSaved && wasSaved) tree.rules = "";
      else state = unsaved("ignored", info);
    }
    if (info?.isDirectory && (!state || oldChild && state === oldState)) {
      const child = scanFolder(walk, entry, info, oldChild, rules);
      state = child ? stateWithoutReading(entry, info) : unsaved("unreadable", info);
      if (child) tree.children.set(name, child);
      tree.size += child?.size ?? 0;
      isSame &&= child === oldChild;
    }
    if (!state && isUntouched && kindOf(oldState!) === "file") state = oldState;
    state ??= stateWithoutReading(entry, info!);
    if (!state) queueRead(walk, { path: entry, info: info!, states, index: states.length });
    isSame &&= state === oldState && entryStamp === old!.stamps[oldIndex];
    tree.names.push(name);
    tree.stamps.push(entryStamp);
    states.push(state ?? oldState ?? "absent");
  }
  if (isSame) return old;
  tree.size += tree.names.length;
  walk.unfinished.push({ tree, states });
  return tree;
}

/** The state of what is never copied, whatever the ignore rules say. */
function withheld(walk: Walk, path: string, info: Deno.FileInfo): State | undefined {
  // Git touches its folder all the time, so only its coming and going is noted.
  if (path.endsWith(`${sep}.git`)) return "unsaved:git:0";
  const isSecret = !walk.allowSecretFiles && info.isFile && isSecretFile(path);
  return isSecret || walk.credentialStores.has(path) ? unsaved("secret", info) : undefined;
}

function queueRead(walk: Walk, file: Walk["unread"][number]): void {
  walk.bytes += file.info.size;
  if (walk.bytes > MAX_SCAN_BYTES) throw new TooLarge(`more than ${inMegabytes(MAX_SCAN_BYTES)} to copy`);
  walk.unread.push(file);
}
