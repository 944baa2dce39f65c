// The time that an agent adds to each kind of step, in a small repository.

import assert from "node:assert/strict";
import { join } from "node:path";
import type { Scenario } from "../bench.ts";
import type { Desk, Run } from "../desk.ts";
import type { Step } from "../model.ts";
import { times } from "../rounds.ts";
import { shellTask, stepMs } from "../tasks.ts";
import { git, SMALL_FILES, SMALL_LINES, smallLine, smallPath } from "../workspaces.ts";

function read({ agent, work }: Desk, file: number): Step {
  return { calls: [agent.files!.read(join(work, smallPath(file)))], expect: smallLine(file, SMALL_LINES - 1) };
}

async function editTask(desk: Desk, length: number): Promise<Run> {
  const path = join(desk.work, smallPath(0));
  const edits = times(length, (line) => desk.agent.files!.edit(path, smallLine(0, line), `// changed ${line}`));
  const run = await desk.play([read(desk, 0), ...edits.map((call) => ({ calls: [call], expect: "" }))]);
  assert.equal(Deno.readTextFileSync(path).match(/changed/g)?.length, length, "Not every edit reached the disk.");
  git(desk.work, "checkout", "--quiet", ".");
  return { ...run, steps: run.steps.slice(1) };
}

export const steps: Scenario = async function* (bench) {
  const length = bench.scaled(SMALL_FILES), desks = bench.agents.map((agent) => bench.desk(agent));
  const withFileTools = desks.filter(({ agent }) => agent.files);
  const kinds: [string, Desk[], (desk: Desk) => Promise<Run>][] = [
    ["Shell step", desks, (desk) => shellTask(desk, length, "reads")],
    ["Shell step that writes", desks, (desk) => shellTask(desk, length, "writes")],
    ["Read step", withFileTools, (desk) => desk.play(times(length, (file) => read(desk, file)))],
    ["Edit step", withFileTools, (desk) => editTask(desk, length)],
  ];
  for (const [measure, able, task] of kinds) {
    yield { measure, unit: "ms", ...(await bench.race(3, task, able)).compared(stepMs), target: { ratio: 0.5 } };
  }
};
