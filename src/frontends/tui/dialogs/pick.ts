// A choice from a list that narrows as the user types.

import { Editor } from "../input/editor.ts";
import { filterItems } from "../input/fuzzy.ts";
import { type MenuItem, menuLines, stepped, STEPS } from "../input/menu.ts";
import { bold, cyan, dim, IS_PLAIN } from "../terminal/style.ts";
import { clean } from "../terminal/text.ts";
import { wrap } from "../terminal/width.ts";
import type { Ui } from "../ui.ts";
import { isCancel, show } from "./show.ts";

export type Option<T> = MenuItem & { value: T };

export interface Picker<T> {
  title: string;
  options: Option<T>[];
  /** The value that is selected at first. */
  current?: T;
  /** Options that come from the typed text itself, after those that match it. */
  more?(query: string): Option<T>[];
}

const MAX_ROWS = 14, MAX_PLAIN_ROWS = 40, MAX_SEARCHED_CHARS = 300;

export function pick<T>(ui: Ui, { title, options, current, more }: Picker<T>): Promise<T | null> {
  const editor = new Editor();
  let shown = options, selected = Math.max(0, options.findIndex(({ value }) => value === current));
  const narrow = () => {
    const query = editor.text.trim();
    const matches = filterItems(query, options, ({ label }) => label.slice(0, MAX_SEARCHED_CHARS));
    const values = new Set(matches.map(({ value }) => value));
    [shown, selected] = [[...matches, ...(query && more?.(query) || []).filter(({ value }) => !values.has(value))], 0];
  };
  return show<T>(ui, (done) => ({
    key(key) {
      const { name } = key, before = editor.text;
      if (isCancel(name)) done(null);
      else if (name === "enter") {
        const chosen = (IS_PLAIN && /^\d+$/.test(before) && options[Number(before) - 1]) || shown[selected];
        if (chosen) done(chosen.value);
      } else if (name in STEPS || name === "ctrl+r") selected = stepped(selected, STEPS[name] ?? 1, shown.length);
      else if (name === "pageUp") selected = Math.max(0, selected - MAX_ROWS);
      else if (name === "pageDown") selected = Math.max(0, Math.min(shown.length - 1, selected + MAX_ROWS));
      else if (editor.key(key) && editor.text !== before) narrow();
    },
    render(width, height) {
      const heading = wrap(bold(clean(title)), width), { lines: [query], caret } = editor.render(width - 2, 1);
      const room = Math.max(1, Math.min(MAX_ROWS, height - heading.length - 2));
      const list = shown.length ? menuLines(shown, selected, width, room) : [dim("  Nothing matches.")];
      const count = shown.length > room ? [dim(`  ${selected + 1} of ${shown.length}`)] : [];
      const input = cyan("❯ ") + (query || dim("Type to filter · ↑↓ · Enter · Esc"));
      return {
        lines: [...heading, input, ...list, ...count],
        caret: { row: heading.length, column: caret.column + 2 },
      };
    },
    plain(width) {
      const numbered = options.map((option, index) => ({ ...option, label: `${index + 1}. ${option.label}` }));
      const heading = [clean(title), ...menuLines(numbered, -1, width, MAX_PLAIN_ROWS)];
      return { heading, line: `Number or name> ${clean(editor.text)}` };
    },
  }));
}
