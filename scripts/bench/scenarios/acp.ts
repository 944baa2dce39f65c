// Hubble under an editor, against the same work done headless.

import assert from "node:assert/strict";
import type { Scenario } from "../bench.ts";
import { openEditor } from "../editor.ts";
import { count } from "../report.ts";
import { median } from "../rounds.ts";
import { echoes, growth, wordyStep } from "../tasks.ts";

export const acp: Scenario = async function* (bench) {
  const desk = bench.desk().settings({ context_window: 10_000_000 }), steps = echoes(desk, bench.scaled(50));
  const runs = await bench.rounds(5, {
    async Hubble() {
      await using editor = await openEditor(desk);
      return { firstMs: editor.openMs, ...await editor.turn(steps) };
    },
    headless: (): Promise<{ firstMs: number; steps: number[] }> => desk.play(steps),
  });
  yield { measure: "ACP: start to an open session", unit: "ms", ...runs.compared(({ firstMs }) => firstMs) };
  yield { measure: "ACP: shell step", unit: "ms", ...runs.compared(({ steps }) => median(steps)) };

  const deltas = bench.scaled(100_000);
  yield await growth(bench, `ACP: ${count(deltas)} deltas`, deltas, async (size) => {
    await using editor = await openEditor(desk);
    const step = wordyStep(size), turn = await editor.turn([step]);
    assert.ok(turn.text.includes(step.text!.trim()), "The editor did not get the whole reply.");
    return turn.steps[0]!;
  });
};
