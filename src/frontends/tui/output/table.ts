import { bold, dim } from "../terminal/style.ts";
import { clean } from "../terminal/text.ts";
import { hang, pad, widthOf, wrap } from "../terminal/width.ts";

type Alignment = "left" | "center" | "right" | null;

const GAP = 2, NARROWEST = 8;

/** The widest columns give way first. Null if the table cannot be read at this width. */
function columnWidths(rows: string[][], width: number): number[] | null {
  const wanted: number[] = [];
  for (const row of rows) {
    row.forEach((cell, column) => wanted[column] = Math.max(wanted[column] ?? 0, ...cell.split("\n").map(widthOf)));
  }
  for (let most = width; most >= NARROWEST; most--) {
    const widths = wanted.map((one) => Math.min(one, most));
    if (widths.reduce((sum, one) => sum + one + GAP, -GAP) <= width) return widths;
  }
  return null;
}

function rowLines(row: string[], widths: number[], alignments: Alignment[] = []): string[] {
  const cells = row.map((cell, column) => wrap(cell, widths[column]!));
  return Array.from(
    { length: Math.max(...cells.map((lines) => lines.length)) },
    (_, line) =>
      cells.map((lines, column) => {
        const text = lines[line] ?? "", share = { left: 0, center: 0.5, right: 1 }[alignments[column] ?? "left"];
        return pad(" ".repeat(Math.max(0, widths[column]! - widthOf(text)) * share) + text, widths[column]!);
      }).join(" ".repeat(GAP)).trimEnd(),
  );
}

/** Styled cells under a header row. Where columns do not fit, each row becomes a list of its values. */
export function gridLines([header = [], ...rows]: string[][], alignments: Alignment[], width: number): string[] {
  const widths = columnWidths([header, ...rows], width);
  if (!widths) {
    const record = (row: string[]) =>
      row.flatMap((cell, column) => wrap(`${bold(`${header[column]}:`)} ${cell}`, width));
    return rows.length
      ? rows.flatMap((row, index) => [...index ? [""] : [], ...record(row)])
      : wrap(header.join(", "), width);
  }
  return [
    ...rowLines(header.map(bold), widths, alignments),
    dim(widths.map((one) => "─".repeat(one)).join(" ".repeat(GAP))),
    ...rows.flatMap((row) => rowLines(row, widths, alignments)),
  ];
}

/** Names and what goes with them, as commands print them. The cells are text from anywhere. */
export function listingLines(rows: string[][], width: number): string[] {
  const styled = rows.map((row) => row.map((cell, column) => column ? clean(cell) : bold(clean(cell))));
  const widths = width >= 60 && columnWidths(styled, width - 2);
  if (widths) return styled.flatMap((row) => rowLines(row, widths)).map((line) => `  ${line}`);
  return styled.flatMap((row) => hang("  ", wrap(row.filter(Boolean).join("  "), width - 4), "    "));
}
