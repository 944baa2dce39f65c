import { formatCost } from "../../session/meter.ts";
import { oneLine } from "../../text/printable.ts";
import { type Report, summarize, type TaskResult } from "./report.ts";

const MARKS = { passed: "pass ", failed: "FAIL ", error: "ERROR", skipped: "skip " };
const MAX_REASONS = 5;

export function taskLines({ name, status, reasons }: TaskResult): string {
  const details = reasons.slice(0, MAX_REASONS).map((reason) => oneLine(reason, 400));
  const head = `${MARKS[status]} ${oneLine(name)}`;
  return status === "skipped" ? `${head}: ${details[0]}` : [head, ...details].join("\n        ");
}

export function summaryLines({ model, limits, shard, tasks }: Report): string {
  const { passed, failed, errors, skipped, prompt_tokens, completion_tokens, cost_usd, duration_s } = summarize(tasks);
  const who = model === null
    ? "Scripted run: it tests Hubble and the tasks, and is no model's score."
    : `${oneLine(model, 200)} (${oneLine(limits, 200)}): ${prompt_tokens} tokens in, ${completion_tokens} out, ` +
      `cost ${formatCost(cost_usd)}, ${duration_s.toFixed(0)} s.`;
  const counts = [
    `${passed} passed`,
    `${failed} failed`,
    errors && `${errors} in error`,
    skipped && `${skipped} skipped`,
  ];
  return `\n${who}\n${shard.count > 1 ? `Shard ${shard.index}/${shard.count}: ` : ""}${
    counts.filter(Boolean).join(", ")
  }`;
}
