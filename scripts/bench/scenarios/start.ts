// A task of one reply: how soon it is asked for, in how much memory, and with how long a prompt.

import type { Scenario } from "../bench.ts";
import type { Desk } from "../desk.ts";
import { peakMb } from "../processes.ts";

async function promptBytes(desk: Desk, args?: string[]): Promise<number> {
  let json = "";
  await desk.play([], { args, watch: ({ system, tools }) => json = JSON.stringify([system, tools]) });
  return new TextEncoder().encode(json).length;
}

export const start: Scenario = async function* (bench) {
  const desks = bench.agents.map((agent) => bench.desk(agent)), hubble = desks[0]!;
  const first = await bench.race(11, async (desk) => (await desk.play([])).firstMs, desks);
  yield { measure: "Start to first request", unit: "ms", ...first.compared(), target: { ratio: 0.5 } };
  const memory = await bench.race(3, (desk) => peakMb(() => desk.play([])), desks);
  yield { measure: "Peak memory, one reply", unit: "MB", ...memory.compared(), target: { ratio: 0.5 } };

  const bytes = await promptBytes(hubble), pi = desks.find(({ agent }) => agent.name === "pi");
  yield { measure: "System prompt and default tools", unit: "bytes", hubble: bytes, target: { limit: 8000 } };
  yield {
    measure: "System prompt and pi's four tools",
    unit: "bytes",
    hubble: await promptBytes(hubble, ["--tools=read_file,write_file,edit_file,shell"]),
    references: pi && { pi: await promptBytes(pi) },
    target: { ratio: 1 },
  };
};
