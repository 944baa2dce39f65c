// The result of a run, which is also the JSON that shards print and `--merge` reads.

import * as v from "valibot";
import { readJsonc } from "../../config/jsonc.ts";
import { UserError } from "../../protocol/errors.ts";

const amount = v.pipe(v.number(), v.minValue(0));
const count = v.pipe(v.number(), v.integer(), v.minValue(1));

const taskResultSchema = v.object({
  name: v.string(),
  /** `error` is a fault of the provider or of the task, which says little about the model. */
  status: v.picklist(["passed", "failed", "error", "skipped"]),
  reasons: v.array(v.string()),
  stop_reason: v.nullable(v.string()),
  model_calls: amount,
  tool_calls: amount,
  prompt_tokens: amount,
  completion_tokens: amount,
  cost_usd: v.nullable(amount),
  duration_s: amount,
});
export type TaskResult = v.InferOutput<typeof taskResultSchema>;

const reportSchema = v.object({
  hubble_version: v.string(),
  date: v.string(),
  /** Null for a scripted run. */
  model: v.nullable(v.string()),
  limits: v.string(),
  suite: v.object({ name: v.string(), digest: v.string(), size: count }),
  shard: v.object({ index: count, count }),
  tasks: v.array(taskResultSchema),
});
export type Report = v.InferOutput<typeof reportSchema>;

export const WHOLE = { index: 1, count: 1 };

export function unrun(name: string, status: TaskResult["status"], reason: string): TaskResult {
  const counts = { model_calls: 0, tool_calls: 0, prompt_tokens: 0, completion_tokens: 0, cost_usd: 0, duration_s: 0 };
  return { name, status, reasons: [reason], stop_reason: null, ...counts };
}

export function summarize(tasks: TaskResult[]) {
  const sum = (of: (task: TaskResult) => number) => tasks.reduce((total, task) => total + of(task), 0);
  const having = (status: TaskResult["status"]) => sum((task) => Number(task.status === status));
  return {
    ...{ passed: having("passed"), failed: having("failed"), errors: having("error"), skipped: having("skipped") },
    prompt_tokens: sum((task) => task.prompt_tokens),
    completion_tokens: sum((task) => task.completion_tokens),
    cost_usd: tasks.some((task) => task.cost_usd === null) ? null : Number(sum((task) => task.cost_usd!).toFixed(8)),
    duration_s: Number(sum((task) => task.duration_s).toFixed(3)),
  };
}

/** Joins the shards of one run. Anything missing, doubled or from another run would give a wrong score, and is refused. */
export function mergeReports(paths: string[]): Report {
  if (paths.length === 0) throw new UserError("--merge needs the files that `hubble eval --json` wrote, one a shard.");
  const owners = new Map<number, string>();
  const reports = paths.map((path) => {
    const report = readJsonc(path, reportSchema);
    if (!report) throw new UserError(`There is no report at ${path}.`);
    return report;
  });
  const identity = ({ model, limits, suite, shard, hubble_version }: Report) =>
    Object.entries({ model, limits, tasks: suite.digest, "number of shards": shard.count, version: hubble_version });
  const first = reports[0]!, expected = identity(first);
  for (const [i, report] of reports.entries()) {
    const differs = identity(report).findIndex(([, value], at) => value !== expected[at]![1]);
    if (differs >= 0) {
      const [what, value] = identity(report)[differs]!;
      throw new UserError(
        `${paths[0]} and ${paths[i]} differ in their ${what}: ${expected[differs]![1]} and ${value}.`,
      );
    }
    const { index } = report.shard;
    if (owners.has(index)) throw new UserError(`${owners.get(index)} and ${paths[i]} are both shard ${index}.`);
    owners.set(index, paths[i]!);
  }
  let missing = 1;
  while (owners.has(missing)) missing++;
  if (missing <= first.shard.count) throw new UserError(`Shard ${missing}/${first.shard.count} is missing.`);
  const tasks = reports.flatMap((report) => report.tasks).sort((a, b) => a.name < b.name ? -1 : 1);
  if (tasks.length !== first.suite.size || new Set(tasks.map(({ name }) => name)).size !== tasks.length) {
    throw new UserError(`The reports do not hold each of the suite's ${first.suite.size} tasks once.`);
  }
  return { ...first, shard: WHOLE, tasks };
}
