// Words a failed edit so that the model's next try can succeed.

import { MAX_LINE_CHARS, numbered } from "./page.ts";

const MAX_SHOWN_LINES = 20;

/** The line numbers of ascending positions. */
export function lineNumbers(text: string, positions: number[]): number[] {
  let line = 1, end = text.indexOf("\n");
  return positions.map((position) => {
    for (; end >= 0 && end < position; end = text.indexOf("\n", end + 1)) line++;
    return line;
  });
}

export function describeSeveral(text: string, starts: number[], isAll: boolean): string {
  const shown = lineNumbers(text, starts).map((line, i) => {
    const start = starts[i]!,
      before = text.slice(Math.max(0, start - 80), start),
      after = text.slice(start, start + 120);
    return numbered(line, before.slice(before.lastIndexOf("\n") + 1) + after.split(/\r?\n/, 1)[0]);
  });
  return `old_string matches ${isAll ? "" : "at least "}${starts.length} places:\n${shown.join("\n")}\n` +
    "Add nearby lines to make it unique, or copy it exactly and set replace_all.";
}

export function describeMiss(text: string, old: string): string {
  const advice = /^ *\d+\t/.test(old)
    ? "Leave out the line numbers that read_file adds."
    : "Copy it exactly from the file, without line numbers.";
  const nearest = nearestLines(text.split(/\r?\n/), old);
  return `old_string is not in the file. ${advice}${nearest && ` The nearest text is:\n${nearest}`}`;
}

/** The run of lines that shares the most three-character pieces with `old`, and has the fewest others. */
function nearestLines(lines: string[], old: string): string {
  const oldLines = old.trim().split("\n", MAX_SHOWN_LINES);
  const known = new Set(oldLines.flatMap(pieces));
  const scores = lines.map((line) => {
    const own = new Set(pieces(line)), shared = own.intersection(known).size;
    return shared - Math.min(shared / 2, (own.size - shared) / 4);
  });
  let sum = 0, best = 0, end = 0;
  scores.forEach((score, i) => {
    sum += score - (scores[i - oldLines.length] ?? 0);
    if (sum > best) [best, end] = [sum, i + 1];
  });
  const start = Math.max(0, end - oldLines.length);
  return lines.slice(start, end).map((line, i) => numbered(start + i + 1, line.slice(0, MAX_LINE_CHARS / 4))).join(
    "\n",
  );
}

function pieces(line: string): string[] {
  const text = line.slice(0, MAX_LINE_CHARS).trim(), found = [];
  for (let i = 0; i + 3 <= text.length; i++) found.push(text.slice(i, i + 3));
  return found;
}
