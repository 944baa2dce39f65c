// Reads a list of changes as the history of each path.

import { relative, sep } from "node:path";
import { isInside } from "../platform/paths.ts";
import type { ChangeRow } from "../store/checkpoints.ts";
import { kindOf, type State, whyUnsaved } from "./state.ts";

export interface Change extends ChangeRow {
  before: State;
  after: State;
}

/** Each path's changes, oldest first. */
export function histories(rows: ChangeRow[]): Change[][] {
  return [...Map.groupBy(rows as Change[], (row) => row.path).values()];
}

/** A path as people are shown it: from the workspace if it lies there. */
export function shownPath({ path, workspace }: ChangeRow): string {
  return isInside(path, workspace) ? relative(workspace, path).replaceAll(sep, "/") || "." : path;
}

function isFile(state: State): boolean {
  return kindOf(state) === "file" || kindOf(state) === "link" || whyUnsaved(state) === "large";
}

/** The agent's net change to each file, leaving out folders and what is ignored. */
export function netChanges(rows: ChangeRow[]): Change[] {
  return histories(rows.filter((row) => row.byAgent))
    .map((history) => ({ ...history.at(-1)!, before: history[0]!.before }))
    .filter(({ before, after }) => before !== after && (isFile(before) || isFile(after)));
}

export function changedFiles(rows: ChangeRow[]): string[] {
  return netChanges(rows).map(shownPath).sort();
}
