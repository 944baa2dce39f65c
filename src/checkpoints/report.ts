import { oneLine } from "../text/printable.ts";
import { inMegabytes, MAX_FILE_BYTES } from "./limits.ts";
import type { Unsaved } from "./state.ts";

/** Paths are relative to the workspace if they lie in it. */
export interface UndoReport {
  turns: number[];
  /** Put back, or removed if the agent made them. A folder ends in `/`. */
  restored: string[];
  /** Left, since they hold a change that is not the agent's. */
  kept: string[];
  /** Changed by the agent, with no copy to go back to. */
  uncovered: { path: string; why: Unsaved }[];
}

const REASONS: Record<Unsaved, string> = {
  ignored: "ignored, and changed by a command",
  secret: "a secret file, which is never copied",
  git: "git's own data",
  large: `over ${inMegabytes(MAX_FILE_BYTES)}`,
  special: "not a regular file",
  name: "its name is not UTF-8",
  unreadable: "it could not be read",
  moved: "moved here from a place that undo does not cover, so it may be the only copy",
  tree: "too large a folder to track what commands change",
  expired: "its copy was dropped to make room for newer ones",
};

const MAX_LISTED = 40;

function section(heading: string, items: string[]): string[] {
  if (!items.length) return [];
  const more = items.length > MAX_LISTED ? [`and ${items.length - MAX_LISTED} more`] : [];
  return [heading, ...[...items.slice(0, MAX_LISTED), ...more].map((item) => `  ${oneLine(item, 400)}`)];
}

/** The report as lines for people. */
export function describeUndo({ turns, restored, kept, uncovered }: UndoReport, verb = "Undid"): string[] {
  const which = turns.length === 1 ? `turn ${turns[0]}` : `turns ${turns.join(", ")}`;
  return [
    ...restored.length ? section(`${verb} ${which}:`, restored) : [`Nothing of ${which} was restored.`],
    ...section("Left alone, because you or a background job changed them since:", kept),
    ...section("Not covered, so left as they are:", uncovered.map(({ path, why }) => `${path} (${REASONS[why]})`)),
    "Undo does not reach what commands did in ignored folders, in .git or outside the workspace.",
  ];
}
