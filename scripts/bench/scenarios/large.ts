// Start-up and shell steps in a large repository.

import type { Scenario } from "../bench.ts";
import { count } from "../report.ts";
import { shellTask, stepMs } from "../tasks.ts";

export const large: Scenario = async function* (bench) {
  const files = bench.scaled(50_000), work = await bench.large(files), place = `${count(files)} files`;
  const desks = bench.agents.map((agent) => bench.desk(agent, work)), small = bench.desk();
  const starts = await bench.rounds(11, { Hubble: () => desks[0]!.play([]), "small repository": () => small.play([]) });
  const first = starts.compared(({ firstMs }) => firstMs);
  yield { measure: `Start to first request, ${place}`, unit: "ms", ...first, target: { ratio: 1.2 } };

  for (const kind of ["reads", "writes"] as const) {
    const runs = await bench.race(2, (desk) => shellTask(desk, bench.scaled(30), kind), desks);
    yield {
      measure: `Shell step that ${kind}, ${place}`,
      unit: "ms",
      ...runs.compared(stepMs),
      target: { ratio: 0.5 },
    };
  }
};
