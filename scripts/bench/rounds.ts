// Repeated measurement.

import type { Row } from "./report.ts";

export const times = <T>(length: number, make: (index: number) => T): T[] =>
  Array.from({ length }, (_, index) => make(index));

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b), middle = (sorted.length - 1) / 2;
  if (!sorted.length) throw new Error("Nothing was measured.");
  return (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
}

export async function elapsed(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** What each contender gave in each round. */
export class Rounds<Name extends string, Result> {
  constructor(private readonly results: Map<Name, Result[]>) {}

  /** The contenders take turns, so that a slow moment of the machine falls on all. A first round is thrown away. */
  static async of<Name extends string, Result>(rounds: number, contenders: Record<Name, () => Promise<Result>>) {
    const results = new Map((Object.keys(contenders) as Name[]).map((name) => [name, [] as Result[]]));
    for (let round = 0; round <= rounds; round++) {
      for (const [name, list] of results) {
        const result = await contenders[name]();
        if (round > 0) list.push(result);
      }
    }
    return new Rounds(results);
  }

  medians(figure: (result: Result) => number = Number): Record<Name, number> {
    const entries = [...this.results].map(([name, list]) => [name, median(list.map(figure))]);
    return Object.fromEntries(entries);
  }

  /** The contender named Hubble against all the others. */
  compared(figure?: (result: Result) => number): Pick<Row, "hubble" | "references"> {
    const { Hubble, ...references }: Record<string, number> = this.medians(figure);
    return { hubble: Hubble!, references };
  }
}
