import { oneLine } from "../text/printable.ts";
import type { ModelInfo } from "./cache.ts";
import { fullName } from "./choice.ts";

/** A table with a heading: the fastest verified models first, then unknown ones, then those that failed. */
export function describeModels(provider: string, models: ModelInfo[]): string[][] {
  const rank = ({ status, ms = 0 }: ModelInfo) => status === "ok" ? ms : status ? 2e9 : 1e9;
  const rows = models.toSorted((a, b) => rank(a) - rank(b)).map((
    { id, window, status = "unknown", ms, problem = "" },
  ) => [
    oneLine(fullName({ provider, model: id }), 200),
    window ? window.toLocaleString("en") : "",
    status,
    status === "ok" ? `${ms} ms` : oneLine(problem, 100),
  ]);
  return [["MODEL", "CONTEXT", "STATUS", ""], ...rows];
}
