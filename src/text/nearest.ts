import { closest } from "fastest-levenshtein";

/** A sentence that names the valid word nearest to a wrong one, with a leading space. */
export function didYouMean(wrong: string, valid: readonly string[]): string {
  return valid.length ? ` Did you mean "${closest(wrong.slice(0, 100).toLowerCase(), valid)}"?` : "";
}
