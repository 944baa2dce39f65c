// The five wire formats: how soon each makes its first request, and how its time grows with a reply's length.

import assert from "node:assert/strict";
import { join } from "node:path";
import { MODEL } from "../agent.ts";
import type { Bench, Scenario } from "../bench.ts";
import type { Desk } from "../desk.ts";
import { count } from "../report.ts";
import { growth, wordyStep } from "../tasks.ts";
import { type Format, FORMATS, WIRES } from "../wire.ts";
import { write } from "../workspaces.ts";

function deskFor(bench: Bench, format: Format): Desk {
  return bench.desk({
    ...bench.hubble,
    name: format,
    connect(origin, { home }) {
      write(join(home, ".hubble/providers.json"), { bench: { format, base_url: origin + WIRES[format].base } });
      return { HUBBLE_MODEL: `bench:${MODEL}`, HUBBLE_KEY_STORE: "file" };
    },
  }).settings({ context_window: 10_000_000 });
}

async function deltasMs(desk: Desk, deltas: number): Promise<number> {
  const step = wordyStep(deltas);
  let last = "";
  const { steps } = await desk.play([step], { watch: ({ messages }) => last = JSON.stringify(messages) });
  assert.ok(last.includes(JSON.stringify(step.text!.trim()).slice(1, -1)), "The reply was not sent back whole.");
  return steps[0]!;
}

async function argumentMs(desk: Desk, bytes: number): Promise<number> {
  const path = join(desk.work, "big.txt"), content = "a row of some data.\n".repeat(bytes / 20);
  const calls = [{ name: "write_file", args: { path, content } }];
  const { steps } = await desk.play([{ calls, deltaSize: 16, expect: "big.txt" }]);
  assert.ok(Deno.readTextFileSync(path) === content, "The argument did not reach the disk whole.");
  Deno.removeSync(path);
  return steps[0]!;
}

export const formats: Scenario = async function* (bench) {
  const desks = FORMATS.map((format) => deskFor(bench, format));
  const first = (await bench.race(15, (desk) => desk.play([]), desks)).medians(({ firstMs }) => firstMs);
  const ranked = Object.entries(first).sort((a, b) => b[1] - a[1]), [slowest, ms] = ranked[0]!;
  yield {
    measure: `Start to first request, slowest format (${slowest})`,
    unit: "ms",
    hubble: ms,
    references: Object.fromEntries(ranked.slice(-1)),
    target: { ratio: 1.1 },
  };

  const deltas = bench.scaled(100_000), bytes = bench.scaled(1_000_000);
  for (const desk of desks) {
    const { name } = desk.agent;
    yield await growth(bench, `${count(deltas)} deltas, ${name}`, deltas, (size) => deltasMs(desk, size));
    yield await growth(bench, `An argument of ${count(bytes)} bytes, ${name}`, bytes, (size) => argumentMs(desk, size));
  }
};
