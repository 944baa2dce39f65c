// A row of figures, its verdict, and the table.

export interface Row {
  measure: string;
  unit: "ms" | "MB" | "bytes" | "";
  hubble: number;
  /** The lowest is the reference. With a ratio for a target and none of these, the row is skipped. */
  references?: Record<string, number>;
  /** Figures that are shown after the references, and not compared with. */
  asides?: Record<string, number>;
  /** The most that is allowed: of the reference, or in the row's unit. */
  target?: { ratio: number } | { limit: number };
}

export function judged(row: Row): Row & { ratio?: number; verdict?: "met" | "missed" | "skipped" } {
  const { hubble, target } = row, references = Object.values(row.references ?? {});
  const ratio = references.length ? hubble / Math.min(...references) : undefined;
  if (!target) return { ...row, ratio };
  const isMet = "limit" in target ? hubble <= target.limit : ratio === undefined ? undefined : ratio <= target.ratio;
  return { ...row, ratio, verdict: isMet === undefined ? "skipped" : isMet ? "met" : "missed" };
}

export const count = (value: number): string =>
  value.toLocaleString("en", { maximumFractionDigits: Math.abs(value) < 100 ? 1 : 0 });

const line = (cells: string[]) => `| ${cells.join(" | ")} |`;

export function tableRow(row: Row): string {
  const { measure, unit, hubble, references = {}, asides = {}, target, ratio, verdict = "" } = judged(row);
  const amount = (value: number) => `${count(value)} ${unit}`.trim();
  const others = [...Object.entries(references).sort((a, b) => a[1] - b[1]), ...Object.entries(asides)];
  return line([
    measure,
    amount(hubble),
    others.map(([name, value]) => `${name} ${amount(value)}`).join(", "),
    ratio === undefined ? "" : `${ratio.toFixed(2)}×`,
    !target ? "" : "limit" in target ? amount(target.limit) : `${target.ratio}×`,
    verdict,
  ]);
}

const TITLES = ["Measure", "Hubble", "Reference", "Ratio", "At most", "Result"];
export const TABLE_HEAD = `${line(TITLES)}\n${line(TITLES.map(() => "---"))}`;
