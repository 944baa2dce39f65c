// Text as the terminal lays it out: in graphemes of zero, one or two columns.

import { eastAsianWidth } from "get-east-asian-width";
import { carryStyles, STYLE_CODE } from "./style.ts";

// Common characters that are each a grapheme of one column, or of two. They spare most text the segmenter, which takes
// 15 ms to make and is slow to run.
const NARROW =
  " -~\xa0-\xac\xae-\u02ff\u0370-\u0482\u2010-\u2027\u2030-\u205e\u2190-\u22ff\u2500-\u25fc\u2800-\u28ff✓✗❯";
const WIDE = "\u3000-\u3029\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff60";
const SIMPLE = new RegExp(`^[${NARROW}${WIDE}]*$`), EACH_WIDE = new RegExp(`[${WIDE}]`, "g");

let segmenter: Intl.Segmenter | undefined;

export function graphemes(text: string): string[] {
  if (SIMPLE.test(text)) return text.split("");
  return Array.from((segmenter ??= new Intl.Segmenter()).segment(text), ({ segment }) => segment);
}

const simpleWidth = (text: string) => text.length + (text.match(EACH_WIDE)?.length ?? 0);

function graphemeWidth(grapheme: string): number {
  if (SIMPLE.test(grapheme)) return simpleWidth(grapheme);
  if (/^\p{Emoji_Presentation}|^\p{Emoji}\ufe0f/u.test(grapheme)) return 2;
  if (/^[\p{Mark}\p{Control}\p{Default_Ignorable_Code_Point}]/u.test(grapheme)) return 0;
  return eastAsianWidth(grapheme.codePointAt(0)!) + (grapheme.match(/\p{Spacing_Mark}/gu)?.length ?? 0);
}

export function widthOf(styled: string): number {
  const text = styled.replace(STYLE_CODE, "");
  return SIMPLE.test(text) ? simpleWidth(text) : graphemes(text).reduce((sum, one) => sum + graphemeWidth(one), 0);
}

/** Graphemes, and style codes between them. */
function cellsOf(styled: string): string[] {
  return styled.split(STYLE_CODE).flatMap((part, index) => index % 2 ? part : graphemes(part));
}

/** The index of the cell that starts each row. By words, a row may run one space past the width. */
export function rowStarts(cells: string[], width: number, byWords: boolean): number[] {
  const starts = [0];
  let used = 0, wordStart = 0, wordWidth = 0;
  cells.forEach((cell, index) => {
    const size = cell.length === 1 && cell < "\x7f" ? 1 : widthOf(cell), isSpace = byWords && cell === " ";
    // Wide scripts have no spaces, and may break anywhere.
    if (size > 1) [wordStart, wordWidth] = [index, 0];
    if (size && used && used + size > width + Number(isSpace)) {
      const keepsWord = byWords && !isSpace && wordStart > starts.at(-1)!;
      starts.push(keepsWord ? wordStart : index);
      used = keepsWord ? wordWidth : 0;
    }
    used += size;
    wordWidth += size;
    if (isSpace || size > 1) [wordStart, wordWidth] = [index + 1, 0];
  });
  return starts;
}

function rows(styled: string, width: number, byWords: boolean): string[] {
  return styled.split("\n").flatMap((line) => {
    if (widthOf(line) <= width) return line;
    const cells = cellsOf(line), starts = rowStarts(cells, Math.max(width, 2), byWords);
    const cut = starts.map((start, index) => cells.slice(start, starts[index + 1]).join(""));
    // deno-lint-ignore no-control-regex
    return carryStyles(byWords ? cut.map((row) => row.replace(/ ((?:\x1b\[\d+m)*)$/, "$1")) : cut);
  });
}

/** Breaks prose between words. */
export const wrap = (styled: string, width: number) => rows(styled, width, true);

/** Breaks code at the edge, keeping every space. */
export const fold = (styled: string, width: number) => rows(styled, width, false);

export function clip(styled: string, width: number): string {
  return widthOf(styled) <= width ? styled : `${fold(styled, width - 1)[0]}…`;
}

export function pad(styled: string, width: number): string {
  return styled + " ".repeat(Math.max(0, width - widthOf(styled)));
}

/** Puts `first` before the first row, and indents the others to match. */
export function hang(first: string, lines: string[], rest = " ".repeat(widthOf(first))): string[] {
  return lines.map((line, index) => line ? (index ? rest : first) + line : (index ? rest : first).trimEnd());
}

/** Prose behind a marker. */
export function item(marker: string, styled: string, width: number): string[] {
  return hang(marker, wrap(styled, width - widthOf(marker)));
}
