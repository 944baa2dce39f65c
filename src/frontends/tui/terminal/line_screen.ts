// Plain mode's screen: text only ever goes on at the end, which is what a screen reader or a dumb terminal can follow.

import { harmless } from "./screen.ts";
import { widthOf } from "./width.ts";

export class LineScreen {
  #line = "";

  constructor(private readonly write: (text: string) => void) {}

  /** `line` is the unfinished last line: a prompt and what has been typed at it. */
  draw(finished: string[], line: string): void {
    line = harmless(line);
    let kept = finished.length ? "" : this.#line;
    while (!line.startsWith(kept)) kept = kept.replace(/.$/su, "");
    const erase = "\b \b".repeat(widthOf(this.#line) - widthOf(kept));
    this.write(erase + finished.map((text) => `${harmless(text)}\r\n`).join("") + line.slice(kept.length));
    this.#line = line;
  }
}
