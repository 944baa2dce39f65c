// Walks a folder against its last snapshot. It lists only folders whose stamps differ, and reads no file: it says which
// need reading, so that a folder past a limit is given up before anything is copied.

import { basename, sep } from "node:path";
import { isSecretFile } from "../gate/secret_files.ts";
import { lstatOrNull } from "../platform/paths.ts";
import { type IgnoreRules, isIgnored, rulesAbove, withRulesIn } from "./ignore_rules.ts";
import { inMegabytes, MAX_ENTRIES, MAX_SCAN_BYTES } from "./limits.ts";
import type { Notifier } from "./notifier.ts";
import { quickStamps } from "./quick_stamp.ts";
import { isMangled, kindOf, stampOf, type State, stateWithoutReading, unsaved, whyUnsaved } from "./state.ts";
import { emptyTree, statesOf, type Tree } from "./tree.ts";

export interface WalkOptions {
  root: string;
  stateDir: string;
  allowSecretFiles: boolean;
  credentialStores: Set<string>;
  previous: Tree | undefined;
  /** Go on saving what `previous` saved, so that a command cannot hide a change by editing `.gitignore`. */
  keepSaved: boolean;
  /** Given for a large tree on Linux. It is told of each folder on the way. */
  notifier?: Notifier;
  /** If given, no other folder has changed since `previous`. */
  changed?: Set<string>;
}

export interface Walk extends WalkOptions {
  /** A file stamped at or after this time could change again and keep its stamp. */
  freshSince: number;
  /** Entries in all, entries looked at, and bytes to read. */
  entries: number;
  looked: number;
  bytes: number;
  /** Each file to read, and the place for its state. */
  unread: { path: string; info: Deno.FileInfo; states: State[]; index: number; oldState?: State }[];
  /** The new folders, which lack their states until those files are read. */
  unfinished: Folder[];
}

/** A folder that is being walked. */
interface Folder {
  tree: Tree;
  states: State[];
  rules: IgnoreRules;
  /** Whether these rules also made its last snapshot. */
  sameRules: boolean;
}

interface Entry {
  state: State;
  stamp: number;
  inode: number;
  child?: Tree;
}

/** Stands for a file's state until it is read, and equals none. */
const UNREAD: State = "file:0:";

/** The folder is past a limit. The message says which. */
export class TooLarge extends Error {}

/** Deno rounds ctime down to the second, and the kernel's file clock lags by a tick. */
const STAMP_SLACK_MS = 1020;

const below = (folder: string, name: string) => folder.endsWith(sep) ? folder + name : folder + sep + name;

export function walkRoot(options: WalkOptions): Walk & { tree: Tree } {
  const walk: Walk = {
    ...options,
    freshSince: Date.now() - STAMP_SLACK_MS,
    entries: 0,
    looked: 0,
    bytes: 0,
    unread: [],
    unfinished: [],
  };
  const { root, previous, allowSecretFiles } = options, info = lstatOrNull(root), { key, files } = rulesAbove(root);
  const tree = info?.isDirectory && walkFolder(walk, root, info, previous, { key: `${allowSecretFiles}${key}`, files });
  return { ...walk, tree: tree || emptyTree() };
}

function trustedStamp(walk: Walk, info: Deno.FileInfo): number {
  return (info.ctime?.getTime() ?? Infinity) < walk.freshSince ? stampOf(info) : -stampOf(info);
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
function walkFolder(walk: Walk, path: string, info: Deno.FileInfo, old: Tree | undefined, outer: IgnoreRules) {
  const isQuiet = old && walk.changed?.has(path) === false && Math.abs(old.stamp) === stampOf(info);
  if (!isQuiet) walk.notifier?.add(path, info.dev);
  const names = old && (isQuiet || old.stamp === stampOf(info)) ? old.names : list(walk, path);
  if (!names) return undefined;
  const rules = names.includes(".gitignore") ? withRulesIn(outer, path) : outer;
  const sameRules = old?.rules === rules.key, passesOver = isQuiet && sameRules;
  walk.entries += passesOver ? old.size : names.length;
  if (walk.entries > MAX_ENTRIES) throw new TooLarge(`more than ${MAX_ENTRIES.toLocaleString("en")} files and folders`);
  if (passesOver) return old;
  walk.looked += names.length;
  const stamps = sameRules ? quickStamps(path, names) : [];
  if (sameRules && names === old.names && old.stamps.every((stamp, i) => stamp === stamps[i])) return old;

  const tree = { ...emptyTree(), stamp: trustedStamp(walk, info), rules: rules.key, size: names.length, names };
  const folder: Folder = { tree, rules, sameRules, states: [] };
  const oldStates = old ? statesOf(old) : [];
  const oldIndexes = names === old?.names ? undefined : new Map(old?.names.map((name, i) => [name, i]));
  let isSame = sameRules && !oldIndexes;
  for (const [i, name] of names.entries()) {
    const at = oldIndexes ? oldIndexes.get(name) : i;
    const was = old && at !== undefined
      ? { state: oldStates[at]!, stamp: old.stamps[at]!, inode: old.inodes[at]!, child: old.children.get(name) }
      : undefined;
    const is = was && was.stamp === stamps[i] ? was : walkEntry(walk, folder, below(path, name), was);
    isSame &&= is.state === was?.state && is.stamp === was.stamp && is.child === was.child;
    folder.states.push(is.state);
    tree.stamps.push(is.stamp);
    tree.inodes.push(is.inode);
    if (is.child) tree.children.set(name, is.child);
    tree.size += is.child?.size ?? 0;
  }
  if (isSame) return old;
  walk.unfinished.push(folder);
  return tree;
}

function walkEntry(walk: Walk, folder: Folder, path: string, was: Entry | undefined): Entry {
  const { rules, sameRules, states } = folder;
  const info = lstatOrNull(path);
  if (!info) {
    const state = isGone(path) ? isMangled(basename(path)) ? "unsaved:name:0" : "absent" : "unsaved:unreadable:0";
    return { state, stamp: 1, inode: 0 };
  }
  const stamp = trustedStamp(walk, info), inode = info.ino ?? 0, isUntouched = stamp > 0 && stamp === was?.stamp;
  if (isUntouched && sameRules && !info.isDirectory) return was;

  const wasSaved = info.isDirectory ? was?.child : was?.state.startsWith("file");
  const withheld = sameRules && wasSaved ? undefined : leftOut(walk, path, info, rules);
  if (withheld) {
    const staysSaved = whyUnsaved(withheld) === "ignored" && walk.keepSaved && was && !whyUnsaved(was.state);
    if (!staysSaved) return { state: withheld, stamp, inode };
    // A key that matches no rules makes the next turn decide afresh.
    folder.tree.rules = "";
  }
  if (isUntouched && kindOf(was.state) === "file") return was;
  const child = info.isDirectory ? walkFolder(walk, path, info, was?.child, rules) : undefined;
  const state = info.isDirectory && !child ? unsaved("unreadable", info) : stateWithoutReading(path, info);
  if (!state) queueRead(walk, { path, info, states, index: states.length, oldState: was?.state });
  return { state: state ?? UNREAD, stamp, inode, child };
}

/** What merely cannot be looked at must not count as absent, or it would pass for new later and be removed. */
function isGone(path: string): boolean {
  try {
    return !Deno.lstatSync(path);
  } catch (error) {
    return error instanceof Deno.errors.NotFound;
  }
}

/** The state of an entry that is not to be copied or looked into. */
function leftOut(walk: Walk, path: string, info: Deno.FileInfo, rules: IgnoreRules): State | undefined {
  // Git touches its folder all the time, so only its coming and going is noted.
  if (path.endsWith(`${sep}.git`)) return "unsaved:git:0";
  const isSecret = !walk.allowSecretFiles && info.isFile && isSecretFile(path);
  if (isSecret || walk.credentialStores.has(path)) return unsaved("secret", info);
  if (!isIgnored(rules, path, info.isDirectory)) return undefined;
  if (info.isDirectory) walk.notifier?.add(path, info.dev);
  return unsaved("ignored", info);
}

function queueRead(walk: Walk, file: Walk["unread"][number]): void {
  walk.bytes += file.info.size;
  if (walk.bytes > MAX_SCAN_BYTES) throw new TooLarge(`more than ${inMegabytes(MAX_SCAN_BYTES)} to copy`);
  walk.unread.push(file);
}
