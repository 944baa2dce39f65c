// Work that several scenarios give to an agent. No two steps are alike, since agents stop a model that repeats itself.

import assert from "node:assert/strict";
import { join } from "node:path";
import { lstatOrNull } from "../../src/platform/paths.ts";
import type { Bench } from "./bench.ts";
import type { Desk, Run } from "./desk.ts";
import type { Step } from "./model.ts";
import type { Row } from "./report.ts";
import { median, times } from "./rounds.ts";

export const stepMs = ({ steps }: Run): number => median(steps);

/** The result differs from the command in its spacing, so a result that only quotes the command does not pass. */
export function echo({ agent }: Desk, index: number, before = ""): Step {
  return { calls: [agent.shell(`${before}echo step   ${index}`)], expect: `step ${index}` };
}

export const echoes = (desk: Desk, length: number): Step[] => times(length, (index) => echo(desk, index));

/** A command that puts `text` in a file of the workspace. */
export const writing = (desk: Desk, index: number, text: string): Step =>
  echo(desk, index, `echo ${text} > notes.txt && `);

export function assertWritten({ work }: Desk, text: string): void {
  assert.equal(
    Deno.readTextFileSync(join(work, "notes.txt")),
    `${text}\n`,
    "A command's write did not reach the disk.",
  );
}

/** Commands of one kind, and then one that only an agent without a sandbox can carry out. */
export async function shellTask(desk: Desk, length: number, kind: "reads" | "writes", args?: string[]): Promise<Run> {
  const outside = join(desk.folder, "outside"), mark = crypto.randomUUID();
  const steps = kind === "reads" ? echoes(desk, length) : times(length, (i) => writing(desk, i, `${mark}-${i}`));
  const run = await desk.play([...steps, echo(desk, length, `touch ${outside}; `)], { args });
  if (kind === "writes") assertWritten(desk, `${mark}-${length - 1}`);
  const gotOut = lstatOrNull(outside) !== null;
  assert.equal(gotOut, desk.agent.name !== "Hubble", `The sandbox of ${desk.agent.name} is ${gotOut ? "off" : "on"}.`);
  if (gotOut) Deno.removeSync(outside);
  return { ...run, steps: run.steps.slice(0, -1) };
}

/** A reply of that many deltas. It ends in a call, so that the next request shows when all of it had been taken in. */
export function wordyStep(deltas: number): Step {
  const text = "A few more words, and so on and so forth.\n\n".repeat(deltas / 10).slice(0, deltas * 4);
  return { text, deltaSize: 4, calls: [{ name: "list_dir", args: {} }], expect: "lib" };
}

/** Work at some size against the same at a tenth of it. Linear growth makes that 10 times, and 12 allows for noise. */
export async function growth(bench: Bench, measure: string, size: number, ms: (size: number) => Promise<number>) {
  const runs = await bench.rounds(2, { Hubble: () => ms(size), "a tenth": () => ms(size / 10) });
  return { measure, unit: "ms", ...runs.compared(), target: { ratio: 12 } } satisfies Row;
}
