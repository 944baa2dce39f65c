// Ctrl+O: a call's whole output, or the model's reasoning, on the alternate screen. The scrollback stays as it was.

import { bold, dim, IS_PLAIN } from "../terminal/style.ts";
import { clip } from "../terminal/width.ts";
import type { Ui } from "../ui.ts";
import { isCancel, show } from "./show.ts";

export interface Detail {
  /** Styled, and on one line. */
  title: string;
  lines(width: number): string[];
}

/** Opens at the last of `details`. */
export async function showDetails(ui: Ui, details: Detail[]): Promise<void> {
  let index = details.length - 1, top = 0, page = 1;
  if (IS_PLAIN) return ui.print([details[index]!.title, ...details[index]!.lines(ui.width)]);
  let cached: { key: string; lines: string[] } | undefined;
  await show(ui, (done) => ({
    fullScreen: true,
    key({ name, text }) {
      const key = text || name;
      const scroll = { up: -1, k: -1, down: 1, j: 1, pageUp: -page, b: -page, pageDown: page, " ": page };
      const jump = { home: -Infinity, g: -Infinity, end: Infinity, G: Infinity };
      if (isCancel(name) || key === "q" || key === "ctrl+o") done(null);
      else if (key === "left" && index > 0) [index, top] = [index - 1, 0];
      else if (key === "right" && index < details.length - 1) [index, top] = [index + 1, 0];
      else top = Math.max(0, Math.min(1e9, top + (new Map(Object.entries({ ...scroll, ...jump })).get(key) ?? 0)));
    },
    render(width, height) {
      const detail = details[index]!, key = `${index} ${width}`;
      const { lines } = cached = cached?.key === key ? cached : { key, lines: detail.lines(width) };
      page = Math.max(1, height - 3);
      top = Math.max(0, Math.min(top, lines.length - page));
      const rows = Array.from({ length: page }, (_, row) => lines[top + row] ?? "");
      const place = lines.length > page ? ` · ↑↓ ${top + 1}-${top + page} of ${lines.length}` : "";
      const footer = `Esc closes · ←→ ${index + 1} of ${details.length}${place}`;
      return { lines: [clip(bold(detail.title), width), dim("─".repeat(width)), ...rows, dim(footer)] };
    },
    plain: () => ({ heading: [], line: "" }),
  }));
}
