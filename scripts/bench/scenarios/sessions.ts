// Long sessions and many of them: a late step, resuming, and listing.

import assert from "node:assert/strict";
import { openStore } from "../../../src/store/schema.ts";
import { createSession } from "../../../src/store/sessions.ts";
import type { Scenario } from "../bench.ts";
import type { Desk } from "../desk.ts";
import { count } from "../report.ts";
import { elapsed, median } from "../rounds.ts";
import { echoes } from "../tasks.ts";

/** So that the whole of a long session is sent at every step. */
const NO_COMPACTION = { context_window: 10_000_000 };

function withSessions(desk: Desk, sessions: number): Desk {
  using db = openStore(desk.state);
  db.transaction(() => {
    for (let index = 0; index < sessions; index++) {
      createSession(db, { id: crypto.randomUUID().slice(0, 13), folder: desk.work, title: `Mend fault ${index}` });
    }
  });
  return desk;
}

const listMs = (desk: Desk, sessions: number) =>
  elapsed(() => assert.equal(desk.command("sessions").split("Mend fault").length - 1, sessions));

export const sessions: Scenario = async function* (bench) {
  for (const scale of [0.1, 1]) {
    const length = bench.scaled(2000) * scale, sessions = bench.scaled(10_000) * scale;
    const long = bench.desk().settings(NO_COMPACTION), fresh = bench.desk();
    const { steps } = await long.play(echoes(long, length));
    yield {
      measure: `Step ${count(length)}`,
      unit: "ms",
      hubble: median(steps.slice(-20)),
      references: { "step 10": median(steps.slice(1, 20)) },
      target: { ratio: 2 },
    };

    const many = withSessions(bench.desk(), sessions), one = withSessions(bench.desk(), 1);
    const watch = ({ messages }: { messages: unknown[] }) => assert.ok(messages.length > length * 2, "Steps are lost.");
    const { start, resume, listOne, listAll } = (await bench.rounds(7, {
      start: async () => (await fresh.play([])).firstMs,
      resume: async () => (await long.play([], { args: ["--continue"], watch })).firstMs,
      listOne: () => listMs(one, 1),
      listAll: () => listMs(many, sessions),
    })).medians();
    const against = { unit: "ms", references: { "start-up": start }, target: { ratio: 1 } } as const;
    yield { measure: `Added by resuming ${count(length)} steps`, hubble: resume - start, ...against };
    yield { measure: `Added by listing ${count(sessions)} sessions`, hubble: listAll - listOne, ...against };
  }
};
