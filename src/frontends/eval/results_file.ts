// `evals/RESULTS.md`: a table of models, and apart from it one of scripted runs. Text around them is left alone.

import { readTextFile, writeTextFile } from "../../platform/text_files.ts";
import { formatCost } from "../../session/meter.ts";
import { oneLine } from "../../text/printable.ts";
import { type Report, summarize } from "./report.ts";

const INTRODUCTION = `# Eval results

\`hubble eval --write\` records these. Compare rows only where the tasks' digest and the limits are the same.
Time is the sum of the model's turns.`;

/** `key` names the columns that make a run the same as an earlier one, whose row it then replaces. */
function tableFor({ model, limits, suite, date, hubble_version, tasks }: Report) {
  const total = summarize(tasks);
  const common = {
    Tasks: `${suite.name} (${suite.digest})`,
    Passed: `${total.passed} of ${tasks.length - total.skipped}`,
    Errors: String(total.errors),
    Skipped: String(total.skipped),
  };
  const stamp = { Time: `${total.duration_s.toFixed(0)} s`, Hubble: hubble_version, Date: date };
  if (model === null) {
    const heading =
      "## Scripted runs\n\nNo model takes part in these. They test Hubble and the tasks, and are no score.";
    return { heading, key: ["Tasks"], row: { ...common, ...stamp } };
  }
  const spent = {
    "Tokens in": String(total.prompt_tokens),
    "Tokens out": String(total.completion_tokens),
    Cost: formatCost(total.cost_usd),
  };
  const row = { Model: model, ...common, ...spent, ...stamp, Limits: limits };
  return { heading: "## Models", key: ["Model", "Tasks", "Limits"], row };
}

const cellsOf = (line: string) => line.trim().split(/(?<!\\)\|/).slice(1, -1).map((cell) => cell.trim());

function render([header = [], ...rows]: string[][]): string[] {
  const widths = header.map((name, i) => Math.max(name.length, ...rows.map((row) => row[i]?.length ?? 0)));
  const line = (cells: string[]) => `| ${cells.map((cell, i) => cell.padEnd(widths[i] ?? 0)).join(" | ")} |`;
  return [header, widths.map((width) => "-".repeat(width)), ...rows].map(line);
}

export function recordResult(path: string, report: Report): void {
  const { heading, key, row } = tableFor(report), header = Object.keys(row);
  const cells = Object.values(row).map((cell) => oneLine(cell, 200).replace(/[\\|<[]/g, "\\$&"));
  const lines = (readTextFile(path)?.trimEnd() || INTRODUCTION).split("\n");
  const start = lines.findIndex((line) => header.every((name, i) => cellsOf(line)[i] === name));
  if (start < 0) lines.push("", heading, "", ...render([header, cells]));
  else {
    let end = start + 2;
    while (lines[end]?.trimStart().startsWith("|")) end++;
    const isSameRun = (other: string[]) => header.every((name, i) => !key.includes(name) || other[i] === cells[i]);
    const others = lines.slice(start + 2, end).map(cellsOf).filter((other) => !isSameRun(other));
    lines.splice(start, end - start, ...render([cellsOf(lines[start]!), ...others, cells]));
  }
  writeTextFile(path, `${lines.join("\n")}\n`);
}
