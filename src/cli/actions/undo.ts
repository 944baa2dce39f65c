import { loadConfig } from "../../config/load.ts";
import { print } from "../../platform/stdio.ts";
import { describe, undoSession } from "../../session/undo.ts";

export async function undo({ redo, cwd }: { redo?: boolean; cwd?: string }, id?: string): Promise<void> {
  const kind = redo ? "redo" : "undo";
  const { session, report } = await undoSession(await loadConfig({ cwd }), id, kind);
  print(report ? describe(report, kind).join("\n") : `Nothing to ${kind} in session ${session.id}.`);
}
