// A reply as it streams. Whatever later text cannot change is handed over for the scrollback and forgotten, so a frame
// costs the same at the end of a long reply as at its start.

import type { MarkedToken } from "marked";
import { clean } from "../terminal/text.ts";
import { hang } from "../terminal/width.ts";
import { highlight } from "./highlight.ts";
import { blockLines, lexBlocks, listLines } from "./markdown.ts";

/** A block that grows past this is cut. A table gets longer, since its columns depend on every row. */
const MAX_OPEN_CHARS = { table: 12_000, other: 3000 };
const MAX_CONTEXT_LINES = 100;

const FENCE = /^( {0,3})(`{3,}(?=[^`]*$)|~{3,})\s*(.*)$/;
const indented = (lines: string[]) => hang("  ", lines);

export class Reply {
  /** Source that has not been handed over. */
  #open = "";
  /** The code block that `#open` is in, and its last lines if a string or comment is still open in them. */
  #fence: { indent: RegExp; end: RegExp; label: string; context: string[] } | null = null;
  /** What was handed over last. More of the same list or code block follows without a blank line. */
  #last: string | null = null;
  #preview: { width: number; lines: string[] } | null = null;

  get hasPrinted(): boolean {
    return this.#last !== null;
  }

  add(delta: string): void {
    this.#open = (this.#open + delta).replaceAll("\r\n", "\n");
    this.#preview = null;
  }

  /** The lines that have become final. At the end of the reply, that is all of them. */
  take(width: number, isEnd = false): string[] {
    if (this.#preview && !isEnd) return [];
    if (isEnd && this.#open) this.#open += "\n";
    const parts: string[][] = [];
    for (let before = -1; before !== this.#open.length;) {
      before = this.#open.length;
      parts.push(this.#fence ? this.#takeCode(isEnd) : this.#takeBlocks(width - 2, isEnd));
    }
    return indented(parts.flat());
  }

  /** The rest, as it looks so far. */
  preview(width: number): string[] {
    if (this.#preview?.width === width) return this.#preview.lines;
    const last = this.#last, rest = this.#open.slice(-MAX_OPEN_CHARS.table);
    const lines = !this.#fence
      ? this.#blocks(lexBlocks(rest), width - 2)
      : /^[\s`~]*$/.test(rest)
      ? []
      : this.#spaced("fence", indented([clean(rest.replace(this.#fence.indent, ""))]));
    this.#last = last;
    return (this.#preview = { width, lines: indented(lines) }).lines;
  }

  #spaced(kind: string, lines: string[]): string[] {
    if (lines.length === 0) return [];
    const isJoined = this.#last === null || this.#last === "cut" || (kind === this.#last && /^(fence|list)/.test(kind));
    this.#last = kind;
    return isJoined ? lines : ["", ...lines];
  }

  #blocks(tokens: MarkedToken[], width: number): string[] {
    const kind = (token: MarkedToken) => token.type === "list" ? `list ${token.ordered}` : token.type;
    return tokens.flatMap((token) => this.#spaced(kind(token), blockLines(token, width)));
  }

  #takeCode(isEnd: boolean): string[] {
    const fence = this.#fence!,
      lines = this.#open.split("\n"),
      close = lines.slice(0, -1).findIndex((line) => fence.end.test(line));
    const code = lines.splice(0, close < 0 ? lines.length - 1 : close).map((line) =>
      clean(line.replace(fence.indent, ""))
    );
    if (isEnd && close < 0 && code.at(-1) === "") code.pop();
    this.#open = lines.slice(close < 0 ? 0 : 1).join("\n");
    const source = [...fence.context, ...code],
      painted = code.length ? highlight(source.join("\n"), fence.label) : null;
    const out = this.#spaced("fence", indented(painted?.lines.slice(fence.context.length) ?? []));
    if (painted) fence.context = painted.isOpen && source.length < MAX_CONTEXT_LINES ? source : [];
    if (close >= 0) [this.#fence, this.#last] = [null, this.#last && "code"];
    return out;
  }

  #takeBlocks(width: number, isEnd: boolean): string[] {
    // The lexer is slow on very long input, so a reply that came all at once is taken as if it had streamed.
    const window = this.#open.slice(0, MAX_OPEN_CHARS.table + 1), isAll = window.length === this.#open.length;
    const whole = window.slice(0, window.lastIndexOf("\n") + 1), tokens = lexBlocks(whole), last = tokens.at(-1);
    const [, indent = "", marks, label = ""] = last?.type === "code" && last.raw.split("\n", 1)[0]!.match(FENCE) || [];
    if (isEnd && isAll && !marks) return (this.#open = "", this.#blocks(tokens, width));

    const start = last ? whole.lastIndexOf(last.raw.trimEnd()) : -1;
    if (start >= 0 && tokens.length > 1) {
      this.#open = this.#open.slice(start);
      return this.#blocks(tokens.slice(0, -1), width);
    }
    if (start >= 0 && marks) {
      const end = new RegExp(`^ {0,3}${marks}${marks[0]}*\\s*$`);
      this.#fence = { indent: new RegExp(`^ {0,${indent.length}}`), end, label, context: [] };
      this.#open = this.#open.slice(whole.indexOf("\n", start) + 1);
      return [];
    }
    const itemStart = last?.type === "list" && last.items.length > 1
      ? whole.lastIndexOf(last.items.at(-1)!.raw.trimEnd())
      : -1;
    if (last?.type === "list" && itemStart > 0) {
      const items = last.items.slice(0, -1);
      this.#open = this.#open.slice(itemStart).replace(/(?<=^ *)\d+/, String(Number(last.start) + items.length));
      return this.#spaced(`list ${last.ordered}`, listLines({ ...last, items }, width));
    }
    return window.length > MAX_OPEN_CHARS[last?.type === "table" ? "table" : "other"]
      ? this.#cut(window, last, width)
      : [];
  }

  /** Hands over the start of a block that is too long to keep open. A table goes on under its header again. */
  #cut(window: string, block: MarkedToken | undefined, width: number): string[] {
    const header = block?.type === "table" ? block.raw.match(/^.*\n.*\n/)?.[0] ?? "" : "";
    const part = header ? window : window.slice(0, MAX_OPEN_CHARS.other);
    const at = [part.lastIndexOf("\n"), part.lastIndexOf(" ")].find((index) => index > part.length / 2);
    const head = at ? part.slice(0, at + 1) : part.replace(/[\ud800-\udbff]$/, "");
    const continues = header && header.length < head.length / 2 && head.endsWith("\n");
    this.#open = (continues ? header : "") + this.#open.slice(head.length);
    const lines = this.#blocks(lexBlocks(head), width);
    if (!continues && lines.length) this.#last = "cut";
    return lines;
  }
}
