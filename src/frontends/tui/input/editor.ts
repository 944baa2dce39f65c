// A text with a caret, and the keys that shells have for changing it.

import type { Key } from "../terminal/keys.ts";
import type { Frame } from "../terminal/screen.ts";
import { clean } from "../terminal/text.ts";
import { graphemes, rowStarts, widthOf } from "../terminal/width.ts";

/** What stands for a collapsed paste or an image. The caret treats it as one character. */
export const PLACEHOLDER = /\[(?:Pasted|Image) #\d+[^\]\n]{0,30}\]/g;

const AT_END = new RegExp(`${PLACEHOLDER.source}$`), AT_START = new RegExp(`^${PLACEHOLDER.source}`);
const WORD = "[^\\s!-/:-@[-^`{-~]", GAP = WORD.replace("^", "");
const WORD_BEFORE = new RegExp(`(?:${PLACEHOLDER.source}|${WORD}*)${GAP}*$`);
const WORD_AFTER = new RegExp(`^(?:\\s*${PLACEHOLDER.source}|${GAP}*${WORD}*)`);
/** How far a step looks. It keeps a key's cost the same in a text of any length. */
const REACH = 200;
const MAX_UNDO = 100;

type Motion = (before: string, after: string) => number;

const left: Motion = (before) => -(before.match(AT_END)?.[0] ?? graphemes(before).at(-1) ?? "").length;
const right: Motion = (_, after) => (after.match(AT_START)?.[0] ?? graphemes(after)[0] ?? "").length;
const wordLeft: Motion = (before) => -before.match(WORD_BEFORE)![0].length;
const wordRight: Motion = (_, after) => after.match(WORD_AFTER)![0].length;
const spaceLeft: Motion = (before) => -(before.match(AT_END) ?? before.match(/\S*\s*$/))![0].length;

const MOVES: Record<string, Motion> = {
  ...{ left, "ctrl+b": left, "alt+left": wordLeft, "ctrl+left": wordLeft, "alt+b": wordLeft },
  ...{ right, "ctrl+f": right, "alt+right": wordRight, "ctrl+right": wordRight, "alt+f": wordRight },
};
const DELETIONS: Record<string, Motion> = { backspace: left, "shift+backspace": left, delete: right, "ctrl+d": right };
const CUTS: Record<string, Motion> = {
  ...{ "ctrl+w": spaceLeft, "alt+backspace": wordLeft, "ctrl+backspace": wordLeft },
  ...{ "alt+d": wordRight, "ctrl+delete": wordRight },
};

interface Row {
  start: number;
  cells: string[];
}

export class Editor {
  text = "";
  caret = 0;
  #cut = "";
  #undo: { text: string; caret: number }[] = [];

  replace(from: number, to: number, text: string): void {
    // A word typed letter by letter is undone as one.
    const continuesWord = from === to && /^\S\S$/.test(this.text.slice(from - 1, from) + text);
    if (!continuesWord) this.#undo = [...this.#undo.slice(-MAX_UNDO), { text: this.text, caret: this.caret }];
    this.text = this.text.slice(0, from) + text + this.text.slice(to);
    this.caret = from + text.length;
  }

  insert(text: string): void {
    this.replace(this.caret, this.caret, text);
  }

  set(text: string): void {
    this.replace(0, this.text.length, text);
  }

  /** Returns whether the key is one of the editor's. */
  key({ name, text }: Key): boolean {
    const { caret } = this;
    const target = (motion: Motion) =>
      caret + motion(this.text.slice(Math.max(0, caret - REACH), caret), this.text.slice(caret, caret + REACH));
    const lineStart = this.text.slice(0, caret).lastIndexOf("\n") + 1, lineEnd = `${this.text}\n`.indexOf("\n", caret);
    if (name === "text" || name === "paste") this.insert(text);
    else if (name in MOVES) this.caret = target(MOVES[name]!);
    else if (name === "home" || name === "ctrl+a") this.caret = lineStart;
    else if (name === "end" || name === "ctrl+e") this.caret = lineEnd;
    else if (name in DELETIONS) this.#remove(target(DELETIONS[name]!));
    else if (name in CUTS) this.#cut = this.#remove(target(CUTS[name]!)) || this.#cut;
    else if (name === "ctrl+u") this.#cut = this.#remove(Math.max(0, Math.min(lineStart, caret - 1))) || this.#cut;
    else if (name === "ctrl+k") this.#cut = this.#remove(Math.max(lineEnd, caret + 1)) || this.#cut;
    else if (name === "ctrl+y") this.insert(this.#cut);
    else if (name === "ctrl+-" || name === "shift+ctrl+-") Object.assign(this, this.#undo.pop());
    else return false;
    return true;
  }

  /** Moves the caret a row up or down. Returns false at the edge. */
  moveRow(step: 1 | -1, width: number): boolean {
    const rows = this.#rows(width), { row, column } = this.#locate(rows), to = rows[row + step];
    if (!to) return false;
    let caret = to.start, used = 0;
    for (const cell of to.cells) {
      if ((used += widthOf(clean(cell))) > column || caret + cell.length === rows[row + step + 1]?.start) break;
      caret += cell.length;
    }
    this.caret = caret;
    return true;
  }

  /** At most `height` rows, with the caret among them. */
  render(width: number, height: number): Required<Frame> {
    const rows = this.#rows(width), { row, column } = this.#locate(rows);
    const top = Math.max(0, Math.min(row - Math.floor(height / 2), rows.length - height));
    const lines = rows.slice(top, top + height).map(({ cells }) => clean(cells.join("")));
    return { lines, caret: { row: row - top, column } };
  }

  #remove(to: number): string {
    const from = Math.min(to, this.caret), removed = this.text.slice(from, Math.max(to, this.caret));
    if (removed) this.replace(from, from + removed.length, "");
    return removed;
  }

  /** Two columns stay free, for a space that ends a row and the caret after it. */
  #rows(width: number): Row[] {
    let offset = -1;
    return this.text.split("\n").flatMap((line) => {
      const all = graphemes(line), starts = rowStarts(all.map(clean), width - 2, true);
      offset++;
      return starts.map((from, index) => {
        const cells = all.slice(from, starts[index + 1]), start = offset;
        offset += cells.join("").length;
        return { start, cells };
      });
    });
  }

  #locate(rows: Row[]): { row: number; column: number } {
    const row = rows.findLastIndex(({ start }) => start <= this.caret);
    return { row, column: widthOf(clean(this.text.slice(rows[row]!.start, this.caret))) };
  }
}
