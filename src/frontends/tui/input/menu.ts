// A list with one row selected, for completions and pickers.

import { bold, cyan, dim } from "../terminal/style.ts";
import { clean } from "../terminal/text.ts";
import { clip, pad, widthOf } from "../terminal/width.ts";

export interface MenuItem {
  label: string;
  detail?: string;
}

export const STEPS: Record<string, number> = { up: -1, "ctrl+p": -1, down: 1, "ctrl+n": 1 };

/** The selection after a step, which goes round at the ends. */
export const stepped = (selected: number, step: number, count: number) => (selected + step + count) % (count || 1);

export function menuLines(items: MenuItem[], selected: number, width: number, height: number): string[] {
  const top = Math.max(0, Math.min(selected - Math.floor(height / 2), items.length - height));
  const flat = (text = "") => clean(text.slice(0, 400)).replace(/\s+/g, " ");
  const shown = items.slice(top, top + height).map(({ label, detail }) => [flat(label), flat(detail)] as const);
  const most = shown.some(([, detail]) => detail) ? Math.floor(width * 0.6) : width - 2;
  const column = Math.min(most, Math.max(0, ...shown.map(([label]) => widthOf(label))));
  return shown.map(([label, detail], index) => {
    const name = detail ? pad(clip(label, column), column + 2) : label;
    return clip((top + index === selected ? cyan(`› ${bold(name)}`) : `  ${name}`) + dim(detail), width);
  });
}
