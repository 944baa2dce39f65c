// What undo costs. A command that only reads gets no checkpoint, so each figure is work with a command that writes, less
// the same work with one that reads. That also counts what the sandbox does for a write.

import assert from "node:assert/strict";
import type { Bench, Scenario } from "../bench.ts";
import type { Desk } from "../desk.ts";
import { openEditor } from "../editor.ts";
import type { Step } from "../model.ts";
import { count, type Row } from "../report.ts";
import { elapsed } from "../rounds.ts";
import { assertWritten, echo, shellTask, stepMs, writing } from "../tasks.ts";
import { git } from "../workspaces.ts";

type Turn = (steps: Step[]) => Promise<{ wallMs: number }>;

async function writingTurn(desk: Desk, turn: Turn): Promise<number> {
  const mark = crypto.randomUUID(), { wallMs } = await turn([writing(desk, 0, mark)]);
  assertWritten(desk, mark);
  return wallMs;
}

async function turnCost(bench: Bench, desk: Desk, turn: Turn): Promise<Omit<Row, "measure">> {
  const { reads, writes, status } = (await bench.rounds(5, {
    status: () => elapsed(() => git(desk.work, "status", "--porcelain")),
    reads: async () => (await turn([echo(desk, 0)])).wallMs,
    writes: () => writingTurn(desk, turn),
  })).medians();
  return { unit: "ms", hubble: writes - reads, references: { "`git status`": status }, target: { ratio: 2 } };
}

export const checkpoints: Scenario = async function* (bench) {
  const small = bench.desk(), length = bench.scaled(50);
  const { reads, writes } = (await bench.rounds(5, {
    reads: () => shellTask(small, length, "reads"),
    writes: () => shellTask(small, length, "writes"),
  })).medians(stepMs);
  yield { measure: "Checkpoint, a step", unit: "ms", hubble: writes - reads, target: { limit: 5 } };

  for (const shape of ["nested", "flat"] as const) {
    const files = bench.scaled(50_000), desk = bench.desk(bench.hubble, await bench.large(files, shape));
    const place = `${count(files)} files${shape === "flat" ? " in one folder" : ""}`;
    const headless: Turn = (steps) => desk.play(steps);
    yield {
      measure: `A turn with the first snapshot, ${place}`,
      unit: "ms",
      hubble: await writingTurn(desk, headless),
    };
    yield { measure: `Checkpoint, a new process's turn, ${place}`, ...await turnCost(bench, desk, headless) };
    {
      await using editor = await openEditor(desk);
      yield { measure: `Checkpoint, a later turn, ${place}`, ...await turnCost(bench, desk, editor.turn) };
    }
    assert.match(desk.command("undo"), /notes\.txt/, "Undo knows nothing of the last turn.");
  }
};
