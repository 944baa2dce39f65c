import { netChanges, shownPath } from "./changes.ts";
import type { SessionRef } from "./journal.ts";
import { hashOf, kindOf, type Reading, readState, targetOf } from "./state.ts";
import { openSettled } from "./undo.ts";

/** A side is null where there was no file. One that is not text is a line that describes it. */
export interface FileDiff {
  path: string;
  before: string | null;
  after: string | null;
}

function textOf({ state, bytes }: Reading): string | null {
  const kind = kindOf(state);
  if (kind === "absent" || kind === "folder") return null;
  if (kind === "link") return `(link to ${targetOf(state)})\n`;
  if (!bytes) return `(no copy kept: ${state})\n`;
  return bytes.includes(0) ? `(binary, ${bytes.length} bytes, ${hashOf(state)})\n` : new TextDecoder().decode(bytes);
}

/** Each file that the session changed, as it was before and as it is now. Call it between turns. */
export async function sessionDiff(session: SessionRef): Promise<FileDiff[]> {
  using store = await openSettled(session);
  if (!store) return [];
  const diffs = [];
  for (const change of netChanges(store.changes(session.sessionId, 0))) {
    const hash = hashOf(change.before);
    const before = textOf({ state: change.before, bytes: hash ? store.blob(hash) : undefined });
    const after = textOf(await readState(change.path));
    if (before !== after) diffs.push({ path: shownPath(change), before, after });
  }
  return diffs.sort((a, b) => a.path < b.path ? -1 : 1);
}
