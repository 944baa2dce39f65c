// A whole `grep` or `glob` step against ripgrep alone, finding the same things.

import { rgPath } from "@vscode/ripgrep";
import type { Scenario } from "../bench.ts";
import { ANSWER } from "../model.ts";
import { count } from "../report.ts";
import { median } from "../rounds.ts";
import type { Call } from "../wire.ts";
import { output, RARE_ENDING, RARE_WORD } from "../workspaces.ts";

const SEARCHES: [title: string, call: Call, ripgrep: string[]][] = [
  ["grep for a rare word", { name: "grep", args: { pattern: RARE_WORD } }, ["--line-number", RARE_WORD]],
  ...[`**/*.${RARE_ENDING}`, "**/*.ts", "**/m1/*"].map((pattern): typeof SEARCHES[number] => [
    `glob \`${pattern}\``,
    { name: "glob", args: { pattern } },
    ["--files", `--glob=${pattern}`],
  ]),
];

export const search: Scenario = async function* (bench) {
  for (const files of [5_000, 50_000].map((size) => bench.scaled(size))) {
    const desk = bench.desk(bench.hubble, await bench.large(files));
    for (const [title, call, args] of SEARCHES) {
      // One process searches again and again, as in a session. Ripgrep takes its turn while the model has the word.
      const bare: number[] = [], rounds = bench.quick ? 2 : 12;
      const { steps } = await desk.run(({ result }, index) => {
        const began = performance.now(), found = output(rgPath, { args, cwd: desk.work });
        bare.push(performance.now() - began);
        const first = found.trim().split("\n").sort().slice(0, 20);
        if (index > 0 && !first.every((line) => result.includes(line))) throw new Error(`${title} gave ${result}`);
        return index < rounds ? { calls: [call] } : { text: ANSWER };
      });
      yield {
        measure: `${title}, ${count(files)} files`,
        unit: "ms",
        hubble: median(steps.slice(1)),
        references: { ripgrep: median(bare.slice(1)) },
        target: { ratio: 1.2 },
      };
    }
  }
};
