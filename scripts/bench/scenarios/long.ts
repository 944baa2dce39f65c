// A task of hundreds of steps: its CPU time, its memory, and whether each request extends the one before.

import type { Scenario } from "../bench.ts";
import type { Desk } from "../desk.ts";
import { peakMb } from "../processes.ts";
import { echoes } from "../tasks.ts";

async function longTask(desk: Desk, length: number) {
  let cpuMs = 0;
  const memory = await peakMb(async () => ({ cpuMs } = await desk.play(echoes(desk, length))));
  return { cpuMs, memory };
}

async function prefixBreaks(desk: Desk, length: number): Promise<number> {
  let breaks = 0, prefix = "";
  await desk.play(echoes(desk, length), {
    watch({ tools, system, messages }) {
      const text = [tools, system, ...messages].map((part) => `${JSON.stringify(part)}\n`).join("");
      if (!text.startsWith(prefix)) breaks++;
      prefix = text;
    },
  });
  return breaks;
}

export const long: Scenario = async function* (bench) {
  const length = bench.scaled(300), desks = bench.agents.map((agent) => bench.desk(agent));
  // A short task warms an agent's caches as well as a long one.
  const warmed = new Set<Desk>();
  const runs = await bench.race(2, (desk) => longTask(desk, warmed.has(desk) ? length : (warmed.add(desk), 3)), desks);
  yield { measure: `${length} steps, CPU`, unit: "ms", ...runs.compared((run) => run.cpuMs), target: { ratio: 0.5 } };
  const memory = runs.compared((run) => run.memory);
  yield { measure: `Peak memory, ${length} steps`, unit: "MB", ...memory, target: { ratio: 0.75 } };
  const breaks = await prefixBreaks(desks[0]!, length);
  yield { measure: "Requests that break the cache prefix", unit: "", hubble: breaks, target: { limit: 0 } };
};
