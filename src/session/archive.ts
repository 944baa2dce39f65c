// Stored sessions, from outside: listing, searching and deleting.

import type { Database } from "../store/database.ts";
import { searchEntries } from "../store/entries.ts";
import { lockPath, tryLockSession } from "../store/lock.ts";
import { deleteSessions, listSessions, type SessionRow } from "../store/sessions.ts";
import { outputFolder } from "./policy.ts";

/** Newest first. A null `folder` takes every folder's. */
export function findSessions(db: Database, home: string, folder: string | null, search?: string): SessionRow[] {
  const matching = search?.trim() ? searchEntries(db, search) : null;
  const rows = listSessions(db, folder).filter((row) => !matching || matching.has(row.id));
  for (const row of rows) {
    if (row.status !== "running") continue;
    using lock = tryLockSession(home, row.id);
    if (lock) row.status = "interrupted";
  }
  return rows;
}

/** Deletes those of the sessions that no process has open, with their undo data, and resolves to their ids. */
export async function removeSessions(db: Database, home: string, ids: string[]): Promise<string[]> {
  const { forgetCheckpoints } = await import("../checkpoints/mod.ts");
  const removed: string[] = [];
  // In groups, since each lock is an open file.
  for (let from = 0; from < ids.length; from += 100) {
    using locks = new DisposableStack();
    const free = ids.slice(from, from + 100).filter((id) => locks.use(tryLockSession(home, id)));
    deleteSessions(db, free);
    locks.dispose();
    for (const id of free) {
      await Deno.remove(lockPath(home, id));
      // A session that was killed left its saved command output.
      await Deno.remove(outputFolder(home, id), { recursive: true }).catch(() => {});
    }
    removed.push(...free);
  }
  await forgetCheckpoints(home, removed);
  return removed;
}
