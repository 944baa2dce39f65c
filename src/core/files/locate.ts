// Finds the text that an edit names. Nothing here goes by similarity: it only forgives what a model cannot see or type.

export interface Match {
  start: number;
  end: number;
  /** Set when the match needed folding: how many spaces stood for a tab. */
  tabWidth?: number;
}

const TAB_WIDTHS = [4, 2, 8];
const CRLF = /\r\n/g;
// The lookbehind keeps a long run of spaces linear.
const FOLDABLE = /(?<![ \t])[ \t]+\r?\n|\r\n|[\t\u00a0\u202f‘’“”]/g;
const PLAIN: Record<string, string> = { "\u00a0": " ", "\u202f": " ", "‘": "'", "’": "'", "“": '"', "”": '"' };

/** Where `wanted`, which has `\n` line ends, is in `text`, which may have any. Matches overlap unless `step` parts them. */
export function findExact(text: string, wanted: string, step: number, max: number): Match[] {
  const view = fold(text, CRLF, () => "\n");
  const matches: Match[] = [];
  for (let at = view.text.indexOf(wanted); at >= 0 && matches.length < max; at = view.text.indexOf(wanted, at + step)) {
    matches.push({ start: view.origin(at), end: view.origin(at + wanted.length) });
  }
  return matches;
}

/** The same, taking tabs for spaces, curly quotes for straight ones, and ignoring spaces at the ends of lines. */
export function findFolded(text: string, wanted: string, max: number): Match[] {
  const matches = new Map<number, Match>();
  for (const tabWidth of text.includes("\t") || wanted.includes("\t") ? TAB_WIDTHS : TAB_WIDTHS.slice(0, 1)) {
    const plain = (found: string) => found === "\t" ? " ".repeat(tabWidth) : PLAIN[found] ?? "\n";
    const view = fold(text, FOLDABLE, plain);
    const needle = wanted.replace(FOLDABLE, plain);
    for (let at = view.text.indexOf(needle); at >= 0 && matches.size < max; at = view.text.indexOf(needle, at + 1)) {
      // Half of an indentation would match at the wrong depth.
      if (needle[0] === " " && view.text[at - 1] === " ") continue;
      const start = view.origin(at), end = view.origin(at + needle.length);
      const splitsTab = text.slice(start, end).replace(FOLDABLE, plain) !== needle;
      if (!splitsTab && !matches.has(start)) matches.set(start, { start, end, tabWidth });
    }
  }
  return [...matches.values()].sort((a, b) => a.start - b.start);
}

/** `text` with each match of `pattern` replaced, and the way back from a position in that to one in `text`. */
function fold(text: string, pattern: RegExp, plain: (found: string) => string) {
  const ends = [0], shifts = [0];
  const folded = text.replace(pattern, (found: string, at: number) => {
    const replacement = plain(found);
    const shift = shifts.at(-1)! + found.length - replacement.length;
    ends.push(at + found.length - shift);
    shifts.push(shift);
    return replacement;
  });
  function origin(position: number): number {
    let low = 0;
    for (let high = ends.length; high - low > 1;) {
      const middle = (low + high) >> 1;
      if (ends[middle]! <= position) low = middle;
      else high = middle;
    }
    return position + shifts[low]!;
  }
  return { text: folded, origin };
}
