// Writes an edit's new text the way the file is written: its line ends, its indentation, its quotes.

export interface Style {
  /** The line end in use where the match ends. */
  ending: string;
  /** Set when the match needed folding. */
  tabWidth?: number;
}

/** `real` is what the file holds where the model saw `old`. What the model did not change comes back byte for byte. */
export function restyle(real: string, old: string, wanted: string, { ending, tabWidth }: Style): string {
  const realParts = real.split(/(\r?\n)/);
  const oldLines = old.split("\n"), newLines = wanted.split("\n");
  const reindent = indenter(real, old, tabWidth);
  return pair(oldLines, newLines).map((from, i) => {
    const line = newLines[i]!, oldLine = oldLines[from]!, realLine = realParts[from * 2]!;
    const text = line === oldLine ? realLine : reindent(tabWidth ? keepUnchanged(realLine, oldLine, line) : line);
    return i === newLines.length - 1 ? text : text + (realParts[from * 2 + 1] ?? ending);
  }).join("");
}

/** For each new line, the old line that it repeats, or else the one whose place it takes. */
function pair(oldLines: string[], newLines: string[]): number[] {
  const tail = commonTail(oldLines, newLines);
  const places = Map.groupBy(oldLines.keys().toArray().reverse(), (i) => oldLines[i]);
  const oldEnd = oldLines.length - tail;
  let next = 0, changed = 0;
  return newLines.map((line, i) => {
    if (i >= newLines.length - tail) return oldLines.length - (newLines.length - i);
    const candidates = places.get(line) ?? [];
    while (candidates.at(-1)! < next) candidates.pop();
    if (!(candidates.at(-1)! < oldEnd)) return Math.max(0, Math.min(next + changed++, oldEnd - 1));
    changed = 0;
    next = candidates.at(-1)! + 1;
    return next - 1;
  });
}

function commonTail(a: ArrayLike<string>, b: ArrayLike<string>, max = Math.min(a.length, b.length)): number {
  let count = 0;
  while (count < max && a[a.length - 1 - count] === b[b.length - 1 - count]) count++;
  return count;
}

/** Puts the file's own characters back in the start and end of a changed line. */
function keepUnchanged(realLine: string, oldLine: string, line: string): string {
  const real = realLine.trim(), old = oldLine.trim(), body = line.trim();
  if (real.length !== old.length) return line;
  let head = 0;
  while (head < old.length && old[head] === body[head]) head++;
  const tail = commonTail(old, body, Math.min(old.length, body.length) - head);
  const mended = real.slice(0, head) + body.slice(head, body.length - tail) + real.slice(real.length - tail);
  return line.replace(body, () => mended);
}

function indenter(real: string, old: string, tabWidth?: number): (line: string) => string {
  const hasTabs = (text: string) => /^ *\t/m.test(text);
  if (!tabWidth || hasTabs(real) === hasTabs(old)) return (line) => line;
  const spaces = " ".repeat(tabWidth);
  const [from, to] = hasTabs(real) ? [spaces, "\t"] : ["\t", spaces];
  return (line) => line.replace(/^[ \t]+/, (indent) => indent.replaceAll(from, to));
}
