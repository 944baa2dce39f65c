// Walks a folder against its last snapshot. It lists only folders whose stamps differ, and reads no file: it says which
// need reading, so that a folder past a limit is given up before anything is copied.

import { sep } from "node:path";
import { credentialStores, isSecretFile } from "../gate/secret_files.ts";
import { lstatOrNull, realPath, userHome } from "../platform/paths.ts";
import { type IgnoreRules, isIgnored, rulesAbove, withRulesIn } from "./ignore_rules.ts";
import { inMegabytes, MAX_ENTRIES, MAX_SCAN_BYTES } from "./limits.ts";
import type { Notifier } from "./notifier.ts";
import { isMangled, kindOf, stampOf, type State, stateWithoutReading, unsaved, whyUnsaved } from "./state.ts";
import { emptyTree, statesOf, type Tree } from "./tree.ts";

export interface WalkOptions {
  root: string;
  stateDir: string;
  allowSecretFiles: boolean;
  previous: Tree | undefined;
  /** Go on saving what `previous` saved, so that a command cannot hide a change by editing `.gitignore`. */
  keepSaved: boolean;
  /** Is told of each folder on the way. */
  notifier?: Notifier;
  /** If given, no other folder has changed since `previous`. */
  changed?: Set<string>;
}

export interface Walk extends WalkOptions {
  credentialStores: Set<string>;
  /** A file stamped at or after this time could change again and keep its stamp. */
  freshSince: number;
  /** Entries in all, entries looked at, and bytes to read. */
  entries: number;
  looked: number;
  bytes: number;
  /** Each file to read, and the place for its state. Until then that holds the old one. */
  unread: { path: string; info: Deno.FileInfo; states: State[]; index: number }[];
  /** The new folders, which lack their states until those files are read. */
  unfinished: { tree: Tree; states: State[] }[];
}

/** The folder is past a limit. The message says which. */
export class TooLarge extends Error {}

/** Deno rounds ctime down to the second, and the kernel's file clock lags by a tick. */
const STAMP_SLACK_MS = 1020;

const below = (folder: string, name: string) => folder.endsWith(sep) ? folder + name : folder + sep + name;

export function walkRoot(options: WalkOptions): Walk & { tree: Tree } {
  const walk: Walk = {
    ...options,
    credentialStores: new Set(credentialStores(realPath(userHome()))),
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

  const tree: Tree = { ...emptyTree(), stamp: trustedStamp(walk, info), rules: rules.key, size: names.length, names },
    states: State[] = [];
  const oldStates = old ? statesOf(old) : [];
  const oldIndexes = names === old?.names ? undefined : new Map(old?.names.map((name, i) => [name, i]));
  let isSame = sameRules && !oldIndexes;
  for (let i = 0; i < names.length; i++) {
    const name = names[i]!, entry = below(path, name), info = lstatOrNull(entry);
    const oldIndex = oldIndexes ? oldIndexes.get(name) ?? -1 : i, oldState = oldStates[oldIndex];
    const stamp = info ? trustedStamp(walk, info) : 1, isUntouched = stamp > 0 && stamp === old?.stamps[oldIndex];
    let state: State | undefined;
    if (!info) state = isMangled(name) ? "unsaved:name:0" : isGone(entry) ? "absent" : "unsaved:unreadable:0";
    else if (isUntouched && sameRules && !info.isDirectory) state = oldState;
    else {
      const oldChild = old?.children.get(name);
      if (!(sameRules && oldChild && info.isDirectory)) state = leftOut(walk, entry, info, rules);
      if (state && whyUnsaved(state) === "ignored" && walk.keepSaved && oldState && !whyUnsaved(oldState)) {
        // A key that matches no rules makes the next turn decide afresh.
        tree.rules = "";
        state = undefined;
      }
      if (info.isDirectory && !state) {
        const child = walkFolder(walk, entry, info, oldChild, rules);
        if (child) tree.children.set(name, child);
        else state = unsaved("unreadable", info);
        tree.size += child?.size ?? 0;
        isSame &&= child === oldChild;
      }
      state ??= isUntouched && kindOf(oldState!) === "file" ? oldState : stateWithoutReading(entry, info);
      if (!state) queueRead(walk, { path: entry, info, states, index: i });
    }
    isSame &&= state === oldState && stamp === old!.stamps[oldIndex];
    tree.stamps.push(stamp);
    tree.inodes.push(info?.ino ?? 0);
    states.push(state ?? oldState ?? "absent");
  }
  if (isSame) return old;
  walk.unfinished.push({ tree, states });
  return tree;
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
