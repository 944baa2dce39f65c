// Markdown as styled lines. A link always shows where it leads, and HTML is only text.

import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { blue, bold, cyan, dim, HAS_STYLE, italic, struck, underline } from "../terminal/style.ts";
import { clean } from "../terminal/text.ts";
import { fold, hang, widthOf, wrap } from "../terminal/width.ts";
import { highlight } from "./highlight.ts";
import { gridLines } from "./table.ts";

export function lexBlocks(source: string): MarkedToken[] {
  try {
    return (Lexer.lex(source) as MarkedToken[]).filter(({ type }) => type !== "space");
  } catch {
    // Thousands of nested quotes overflow the stack.
    return [{ type: "text", raw: source, text: source }];
  }
}

function inline(tokens: Token[]): string {
  return (tokens as MarkedToken[]).map((token) => {
    switch (token.type) {
      case "strong":
        return bold(inline(token.tokens));
      case "em":
        return italic(inline(token.tokens));
      case "del":
        // Models write `~5 ms to ~9 ms` far more often than they strike with one tilde.
        return HAS_STYLE && token.raw.startsWith("~~") ? struck(inline(token.tokens)) : clean(token.raw);
      case "codespan":
        return HAS_STYLE ? cyan(clean(token.text)) : clean(token.raw);
      case "link":
      case "image": {
        const target = underline(blue(clean(token.href)));
        return token.href.endsWith(token.text) && token.raw[0] !== "["
          ? underline(blue(clean(token.text)))
          : `${inline(token.tokens)} (${target})`;
      }
      case "br":
        return "\n";
      case "checkbox":
        return token.checked ? "[x] " : "[ ] ";
      case "text":
        return token.tokens ? inline(token.tokens) : clean(token.text);
      case "escape":
        return clean(token.text);
      default:
        return clean(token.raw);
    }
  }).join("");
}

export function listLines(list: Tokens.List, width: number): string[] {
  return list.items.flatMap(({ tokens }, index) => {
    const boxes = tokens.filter(({ type }) => type === "checkbox");
    const marker = dim(list.ordered ? `${Number(list.start) + index}. ` : "• ") + inline(boxes);
    const parts = tokens.filter(({ type }) => type !== "checkbox" && type !== "space") as MarkedToken[];
    const lines = parts.flatMap((part) => nested(part, width - widthOf(marker)));
    return hang(marker, lines.length ? lines : [""]);
  });
}

/** Inside a list or quote, code cannot be left for the terminal to wrap. */
const nested = (token: MarkedToken, width: number) =>
  blockLines(token, Math.max(width, 8)).flatMap((line) => fold(line, Math.max(width, 8)));

/** Lines of code may be wider than `width`: the terminal wraps them, so that they can be copied whole. */
export function blockLines(token: MarkedToken, width: number): string[] {
  switch (token.type) {
    case "heading": {
      const text = bold(inline(token.tokens));
      return wrap(
        !HAS_STYLE ? `${"#".repeat(token.depth)} ${text}` : token.depth === 1 ? underline(text) : text,
        width,
      );
    }
    case "code":
      return hang("  ", highlight(clean(token.text), token.lang ?? "").lines);
    case "list":
      return listLines(token, width);
    case "blockquote": {
      const parts = (token.tokens as MarkedToken[]).flatMap((part) => nested(part, width - 2));
      return hang(dim("│ "), parts, dim("│ "));
    }
    case "table": {
      const rows = [token.header, ...token.rows].map((row) => row.map((cell) => inline(cell.tokens)));
      return gridLines(rows, token.align, width);
    }
    case "hr":
      return [dim("─".repeat(Math.min(width, 40)))];
    case "paragraph":
      return wrap(inline(token.tokens), width);
    case "text":
      return wrap(inline([token]), width);
    default:
      return wrap(clean(token.raw.trimEnd()), width);
  }
}
