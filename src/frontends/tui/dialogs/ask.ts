// A question with a typed answer.

import { Editor } from "../input/editor.ts";
import { bold, cyan, dim } from "../terminal/style.ts";
import { clean } from "../terminal/text.ts";
import { hang, wrap } from "../terminal/width.ts";
import type { Ui } from "../ui.ts";
import { isCancel, show } from "./show.ts";

export interface TextQuestion {
  title: string;
  help?: string;
  initial?: string;
  /** Dots stand for what is typed, which never reaches the screen. */
  hidden?: boolean;
  signal?: AbortSignal;
}

export function ask(ui: Ui, { title, help, initial = "", hidden, signal }: TextQuestion): Promise<string | null> {
  const editor = new Editor();
  editor.set(initial);
  const heading = (width: number) => [...wrap(bold(clean(title)), width), ...help ? wrap(dim(clean(help)), width) : []];
  const dots = (width: number) => "•".repeat(Math.min(editor.text.length, width - 4));
  return show<string>(ui, (done) => ({
    key(key) {
      if (isCancel(key.name)) done(null);
      else if (key.name === "enter") done(editor.text.trim());
      else editor.key(key);
    },
    render(width, height) {
      const above = heading(width);
      const { lines, caret } = hidden
        ? { lines: [dots(width)], caret: { row: 0, column: dots(width).length } }
        : editor.render(width - 2, Math.max(1, height - above.length));
      return {
        lines: [...above, ...hang(cyan("❯ "), lines)],
        caret: { row: above.length + caret.row, column: caret.column + 2 },
      };
    },
    plain: (width) => ({ heading: heading(width), line: `> ${hidden ? dots(width) : clean(editor.text)}` }),
  }), signal);
}
