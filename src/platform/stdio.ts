import { printable } from "../text/printable.ts";

const encoder = new TextEncoder();

function writeAll(stream: { writeSync(bytes: Uint8Array): number }, text: string): void {
  const bytes = encoder.encode(text);
  try {
    for (let done = 0; done < bytes.length;) done += stream.writeSync(bytes.subarray(done));
  } catch (error) {
    // A reader that has had enough, such as `head`, is no reason to abandon the work in hand.
    if (!(error instanceof Deno.errors.BrokenPipe)) throw error;
  }
}

/** Writes a line of the result. A terminal gets it printable, a pipe gets it exactly. */
export function print(line: string): void {
  writeAll(Deno.stdout, `${Deno.stdout.isTerminal() ? printable(line) : line}\n`);
}

/** Writes a line of progress or an error. */
export function printError(line: string): void {
  writeAll(Deno.stderr, `${printable(line)}\n`);
}

/** Prints rows in aligned columns. */
export function printTable(rows: string[][]): void {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, i) => widths[i] = Math.max(widths[i] ?? 0, cell.length));
  const lines = rows.map((row) => row.map((cell, i) => cell.padEnd(widths[i]!)).join("  ").trimEnd());
  if (lines.length) print(printable(lines.join("\n")));
}
