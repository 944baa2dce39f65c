// A whole `grep` or `glob` step against ripgrep alone doing the same job: hidden files count, and ignored ones do not.
// Ripgrep's `--glob` is quicker at a different job, since it lists a match even if it is ignored. It is shown beside.

import { rgPath } from "@vscode/ripgrep";
import assert from "node:assert/strict";
import type { Scenario } from "../bench.ts";
import type { Desk } from "../desk.ts";
import { ANSWER } from "../model.ts";
import { count } from "../report.ts";
import { median } from "../rounds.ts";
import { output, RARE_ENDING, RARE_WORD } from "../workspaces.ts";

const ofType = (ending: string) => ["--files", `--type-add=wanted:*.${ending}`, "--type=wanted"];

const SEARCHES: [tool: "grep" | "glob", pattern: string, sameJob: string[]][] = [
  ["grep", RARE_WORD, ["--line-number", RARE_WORD]],
  ["glob", `**/*.${RARE_ENDING}`, ofType(RARE_ENDING)],
  ["glob", "**/*.ts", ofType("ts")],
  // Ripgrep cannot choose by folder and still heed ignore files, so its caller must pick from all the names.
  ["glob", "**/m1/*", ["--files"]],
];

function ripgrep({ work }: Desk, args: string[], times: number[]): string {
  const began = performance.now(), found = output(rgPath, { args: ["--hidden", "--glob=!.git", ...args], cwd: work });
  times.push(performance.now() - began);
  return found;
}

export const search: Scenario = async function* (bench) {
  for (const files of [5_000, 50_000].map((size) => bench.scaled(size))) {
    const desk = bench.desk(bench.hubble, await bench.large(files)), rounds = bench.quick ? 2 : 12;
    for (const [name, pattern, sameJob] of SEARCHES) {
      const alone: number[] = [], byGlob: number[] = [];
      // One process searches again and again, as in a session. Ripgrep takes its turn before each reply.
      const { steps } = await desk.run(({ result }, index) => {
        let found = ripgrep(desk, sameJob, alone);
        if (name === "glob") found = ripgrep(desk, ["--files", `--glob=${pattern}`], byGlob);
        const first = found.trim().split("\n").sort().slice(0, 20);
        assert.ok(index === 0 || first.every((line) => result.includes(line)), `${pattern} gave ${result}`);
        return index < rounds ? { calls: [{ name, args: { pattern } }] } : { text: ANSWER };
      });
      yield {
        measure: `${name} \`${pattern}\`, ${count(files)} files`,
        unit: "ms",
        hubble: median(steps.slice(1)),
        references: { ripgrep: median(alone.slice(1)) },
        asides: name === "glob" ? { "with `--glob`": median(byGlob.slice(1)) } : undefined,
        target: { ratio: 1.2 },
      };
    }
  }
};
