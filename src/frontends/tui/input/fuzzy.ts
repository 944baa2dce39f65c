// Ranks names against a few typed letters. It needs no index, so the first search of 50,000 paths is as quick as any.

/** Letters that are merely scattered through a text match so much that only this many such texts are ranked. */
const MAX_SCATTERED = 4000;

/** Lower is better: the start of a file's name, the rest of it, its folder, and then by the gaps between the letters. */
function cost(word: string, text: string): number {
  const name = text.lastIndexOf("/", text.length - 2) + 1;
  if (text.startsWith(word) || text.startsWith(word, name)) return 0;
  if (text.includes(word)) return text.includes(word, name) ? 1 : 2;
  // From the end, since the file's own name is what people abbreviate.
  let at = text.lastIndexOf(word.at(-1)!), gaps = 0;
  for (let index = word.length - 2; index >= 0; index--) {
    const found = text.lastIndexOf(word[index]!, at - 1);
    if (found < at - 1) gaps++;
    at = found;
  }
  return 2 + gaps;
}

/** Matches a text that has the word's letters in order. */
function inOrder(word: string): RegExp {
  return new RegExp(`^${word.split("").map(RegExp.escape).map((letter) => `[^${letter}]*${letter}`).join("")}`);
}

/** The indexes of the best `limit` of some lower-case texts. Every word must match, and equals keep their order. */
export function bestMatches(query: string, texts: string[], limit = Infinity): number[] {
  const words = query.slice(0, 200).toLowerCase().split(/\s+/).filter(Boolean), patterns = words.map(inOrder);
  const byCost: number[][] = [[]];
  let scattered = 0;
  for (let index = 0; index < texts.length && byCost[0]!.length < limit; index++) {
    const text = texts[index]!;
    if (!words.every((word) => text.includes(word))) {
      if (scattered === MAX_SCATTERED || !patterns.every((pattern) => pattern.test(text))) continue;
      scattered++;
    }
    (byCost[words.reduce((sum, word) => sum + cost(word, text), 0)] ??= []).push(index);
  }
  return byCost.flat().slice(0, limit);
}

export function filterItems<T>(query: string, items: T[], textOf: (item: T) => string): T[] {
  return bestMatches(query, items.map((item) => textOf(item).toLowerCase())).map((index) => items[index]!);
}
