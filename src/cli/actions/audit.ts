import { stateHome } from "../../config/home.ts";
import { print } from "../../platform/stdio.ts";
import { readAudit, verifyAudit } from "../../store/audit.ts";
import { openStore } from "../../store/schema.ts";
import { findSession } from "../../store/sessions.ts";
import { oneLine } from "../../text/printable.ts";

export function audit({ session, json, verify }: { session?: string; json?: boolean; verify?: boolean }): void {
  using db = openStore(stateHome());
  if (verify) {
    const { entries, head, faults } = verifyAudit(db);
    if (json) print(JSON.stringify({ ok: faults.length === 0, entries, head, faults }));
    else print(faults.join("\n") || `The audit log is intact: ${entries} entries.${head && ` Head: ${head}`}`);
    Deno.exitCode = faults.length ? 1 : 0;
    return;
  }
  let count = 0;
  for (const entry of readAudit(db, session ?? null)) {
    const { seq, time, verdict, by, tool, summary, agent } = entry;
    const call = oneLine(`${agent ? `[${agent}] ` : ""}${tool} ${summary}`, 160);
    if (json) print((count ? "," : "[") + JSON.stringify(entry));
    else print(`${seq}  ${time.slice(0, 19)}Z  ${entry.session}  ${verdict.padEnd(5)}  ${call}  (${oneLine(by)})`);
    count++;
  }
  // The log outlives deleted sessions, so an id is looked up only to explain an empty answer.
  if (count === 0 && session) findSession(db, "", session);
  if (json) print(count ? "]" : "[]");
  else if (count === 0) print("No calls are on record.");
}
