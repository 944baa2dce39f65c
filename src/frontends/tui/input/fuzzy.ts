// Ranks names against a few typed letters. It needs no index, so the first search of 50,000 paths is as quick as any.

/** Lower is better, and Infinity is no match. Both texts are in lower case. */
function cost(query: string, text: string): number {
  const name = text.lastIndexOf("/", text.length - 2) + 1;
  if (text.startsWith(query) || text.startsWith(query, name)) return 0;
  if (text.includes(query)) return text.includes(query, name) ? 1 : 2;
  // From the end, since the file's own name is what people abbreviate.
  let at = text.length, gaps = 0;
  for (let index = query.length - 1; index >= 0; index--) {
    const found = at > 0 ? text.lastIndexOf(query[index]!, at - 1) : -1;
    if (found < 0) return Infinity;
    if (found < at - 1 && at < text.length) gaps++;
    at = found;
  }
  return 3 + gaps;
}

/** The indexes of the best `limit` of some lower-case texts. Every word must match, and equals keep their order. */
export function bestMatches(query: string, texts: string[], limit = Infinity): number[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean), byCost: number[][] = [];
  texts.forEach((text, index) => {
    let sum = 0;
    for (const word of words) if ((sum += cost(word, text)) === Infinity) return;
    const equals = byCost[sum] ??= [];
    if (equals.length < limit) equals.push(index);
  });
  return byCost.flat().slice(0, limit);
}

export function filterItems<T>(query: string, items: T[], textOf: (item: T) => string): T[] {
  return bestMatches(query, items.map((item) => textOf(item).toLowerCase())).map((index) => items[index]!);
}
