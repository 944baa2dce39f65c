/** The literal pieces between a pattern's `*`s. `\*` is a star and `\\` a backslash. */
export function wildcardPieces(pattern: string): string[] {
  const pieces = [""];
  for (const [token] of pattern.matchAll(/\\[\\*]|[^]/g)) {
    if (token === "*") pieces.push("");
    else pieces[pieces.length - 1] += token.at(-1)!;
  }
  return pieces;
}

/** Whether `text` is the pieces with anything between them. Unlike a regular expression it never backtracks. */
export function matchesPieces(pieces: string[], text: string): boolean {
  if (pieces.length === 1) return text === pieces[0];
  if (!text.startsWith(pieces[0]!)) return false;
  let at = pieces[0]!.length;
  for (const piece of pieces.slice(1, -1)) {
    at = text.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  const last = pieces.at(-1)!;
  return text.length - last.length >= at && text.endsWith(last);
}

/** A pattern that matches `text` and nothing else. */
export function escapeWildcards(text: string): string {
  return text.replace(/[\\*]/g, "\\$&");
}
