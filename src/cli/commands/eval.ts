import { buildCommand } from "@stricli/core";
import { argument, positiveNumber, text, texts, toggle, value, wholeNumber } from "../flags.ts";
import { launchFlags } from "../run_flags.ts";

function shard(given: string) {
  const [index = 0, count = 0] = given.match(/^\s*(\d{1,6})\s*\/\s*(\d{1,6})\s*$/)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new Error("expected I/N with I from 1 to N, such as 1/4. Add 1 to an index that starts at 0.");
}

const { cwd, provider, baseUrl, effort } = launchFlags;

export const evalFlags = {
  model: text("[PROVIDER:]NAME", "Run this model; without it, each task plays its script"),
  ...{ provider, baseUrl, effort },
  only: texts("NAME", "Run only these tasks; * matches anything"),
  list: toggle("List the tasks and run none"),
  check: toggle("Also require each task to fail under a model that does nothing, and under its forbidden steps"),
  write: toggle("Record the result in evals/RESULTS.md"),
  json: toggle("Print the report as JSON, for --merge"),
  shard: value("I/N", "Run the Ith of N equal parts", shard),
  merge: toggle("Join the JSON reports that the paths name, and run nothing"),
  jobs: value("N", "Run this many tasks at once", wholeNumber),
  maxTurns: value("N", "Model calls for each task; 30 by default", wholeNumber),
  maxTokens: value("N", "Tokens for each reply", wholeNumber),
  maxCost: value("USD", "Spending for the whole run", positiveNumber),
  timeout: value("SECONDS", "Time for each task; 600 by default", positiveNumber),
  verbose: toggle("Print each call"),
  cwd,
};

export const evalCommand = buildCommand({
  docs: { brief: "Score a model on coding tasks, or play their scripts with no key" },
  parameters: {
    flags: evalFlags,
    aliases: { C: "cwd", m: "model" },
    positional: { kind: "array", parameter: argument("path", "Task files or folders; by default the built-in tasks") },
  },
  loader: async () => (await import("../actions/eval.ts")).runEval,
});
