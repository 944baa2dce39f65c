// Only the terminal's own palette is used, and no background, so that light and dark themes both work unasked.

export const IS_DUMB = Deno.env.get("TERM") === "dumb";

/** Whether to write line after line and never move the cursor, for a dumb terminal or a screen reader. */
export const IS_PLAIN = IS_DUMB ||
  ["HUBBLE_PLAIN", "ACCESSIBILITY_ENABLED"].some((name) => /^(1|true|on)$/i.test(Deno.env.get(name) ?? ""));

export const HAS_STYLE = !IS_PLAIN && !Deno.env.get("NO_COLOR");

export type Paint = (text: string) => string;

/** A style survives another of its kind inside it, and each line of the text carries it by itself. */
function paint(open: number, close: number): Paint {
  const on = `\x1b[${open}m`, off = `\x1b[${close}m`;
  if (!HAS_STYLE) return (text) => text;
  return (text) => text && on + text.replaceAll(off, off + on).replaceAll("\n", `${off}\n${on}`) + off;
}

export const bold = paint(1, 22);
export const dim = paint(2, 22);
export const italic = paint(3, 23);
export const underline = paint(4, 24);
export const inverse = paint(7, 27);
export const struck = paint(9, 29);
export const red = paint(31, 39);
export const green = paint(32, 39);
export const yellow = paint(33, 39);
export const blue = paint(34, 39);
export const magenta = paint(35, 39);
export const cyan = paint(36, 39);

// deno-lint-ignore no-control-regex
export const STYLE_CODE = /(\x1b\[\d+m)/g;

/** Makes each row of a line that was cut open and close the styles that run through it. */
export function carryStyles(rows: string[]): string[] {
  let open: number[] = [];
  const closer = (code: number) => code <= 2 ? 22 : code < 10 ? code + 20 : 39;
  const codes = (list: number[]) => list.map((code) => `\x1b[${code}m`).join("");
  return rows.map((row) => {
    const before = codes(open);
    for (const sequence of row.match(STYLE_CODE) ?? []) {
      const code = parseInt(sequence.slice(2)), closes = code === 39 || (code > 20 && code < 30);
      open = closes ? open.filter((one) => closer(one) !== code) : [...open.filter((one) => one !== code), code];
    }
    return before + row + codes(open.map(closer));
  });
}
