// A huge file and a huge output. Memory is constant if ten times the bytes take no more of it, give or take a fifth.

import { join } from "node:path";
import type { Scenario } from "../bench.ts";
import type { Desk } from "../desk.ts";
import type { Step } from "../model.ts";
import { peakMb } from "../processes.ts";
import { count } from "../report.ts";
import { output } from "../workspaces.ts";

const LINE = "2031-04-05T06:07:08Z INFO a request was served in due time, ok.", LINES_PER_MB = 2 ** 20 / 64;

const flood = (megabytes: number) => `yes '${LINE}' | head -n ${megabytes * LINES_PER_MB}; echo the   end`;

function lastLinesOfLog({ work }: Desk, megabytes: number): Step {
  const path = join(work, `${megabytes}.log`);
  output("sh", { args: ["-c", `(${flood(megabytes)}) > "$0"`, path] });
  return { calls: [{ name: "read_file", args: { path, offset: megabytes * LINES_PER_MB - 50 } }], expect: "the end" };
}

function commandOutput({ agent }: Desk, megabytes: number): Step {
  return { calls: [agent.shell(flood(megabytes))], expect: "the end" };
}

export const floods: Scenario = async function* (bench) {
  const megabytes = bench.scaled(1000);
  const kinds = { "the end of a log of": lastLinesOfLog, "command output of": commandOutput };
  for (const [title, stepFor] of Object.entries(kinds)) {
    const desk = bench.desk(), [whole, tenth] = [stepFor(desk, megabytes), stepFor(desk, megabytes / 10)];
    const measured = async (step: Step) => {
      let ms = 0;
      return { memory: await peakMb(async () => ms = (await desk.play([step])).steps[0]!), ms };
    };
    const runs = await bench.rounds(2, { Hubble: () => measured(whole), "a tenth": () => measured(tenth) });
    const what = `${title} ${count(megabytes)} MB`;
    yield {
      measure: `Peak memory, ${what}`,
      unit: "MB",
      ...runs.compared((run) => run.memory),
      target: { ratio: 1.2 },
    };
    yield { measure: `Time, ${what}`, unit: "ms", ...runs.compared((run) => run.ms) };
    Deno.removeSync(desk.folder, { recursive: true });
  }
};
