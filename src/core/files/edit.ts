// Applies edits to text. Only what lies inside a match can change.

import { findExact, findFolded, type Match } from "./locate.ts";
import { describeMiss, describeSeveral, lineNumbers } from "./miss.ts";
import { restyle } from "./restyle.ts";

export interface Edit {
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

export interface Edited {
  text: string;
  /** The line on which each replacement began, when it was made. */
  lines: number[];
}

const MAX_LISTED_MATCHES = 10;

/** Each edit works on the result of the one before. If one fails, this throws. */
export function applyEdits(text: string, edits: Edit[], maxChars: number): Edited {
  let lines: number[] = [];
  edits.forEach((edit, i) => {
    const fail = (reason: string) => {
      const which = edits.length > 1 ? `Edit ${i + 1} of ${edits.length} failed, so none was made: ` : "";
      return new Error((which + reason).toWellFormed());
    };
    const old = asTyped(edit.old_string), wanted = asTyped(edit.new_string);
    if (old === "") throw fail("old_string is empty. Give the text to replace, or use write_file for a whole file.");
    if (old === wanted) throw fail("old_string and new_string are the same. Send the text that you want instead.");

    const exact = edit.replace_all
      ? findExact(text, old, old.length, Infinity)
      : findExact(text, old, 1, MAX_LISTED_MATCHES);
    const matches = exact.length ? exact : findFolded(text, old, MAX_LISTED_MATCHES);
    const starts = matches.map(({ start }) => start);
    if (matches.length === 0) throw fail(describeMiss(text, old));
    if (matches.length > 1 && !(edit.replace_all && exact.length)) {
      throw fail(describeSeveral(text, starts, matches.length < MAX_LISTED_MATCHES));
    }
    if (text.length + matches.length * (wanted.length - old.length) > maxChars) {
      throw fail("The file would grow too large to edit. Use the shell.");
    }
    lines = lines.concat(lineNumbers(text, starts));
    text = replace(text, matches, old, wanted);
  });
  return { text, lines };
}

/** A whole file's new text, with the line ends that most of its old lines had. The model never sees them. */
export function withEndingsOf(old: string, text: string): string {
  const count = (part: string) => old.length - old.replaceAll(part, part.slice(1)).length;
  return count("\r\n") * 2 > count("\n") ? text.replace(/\r?\n/g, "\r\n") : text;
}

function asTyped(text: string): string {
  return text.toWellFormed().replaceAll("\r\n", "\n");
}

function replace(text: string, matches: Match[], old: string, wanted: string): string {
  const lastBreak = text.lastIndexOf("\n");
  // `replace_all` meets the same text again and again.
  const restyled = new Map<string, string>();
  let result = "", done = 0, nextBreak = -1;
  for (const { start, end, tabWidth } of matches) {
    if (nextBreak < end - 1 && nextBreak < lastBreak) nextBreak = text.indexOf("\n", Math.min(end - 1, lastBreak));
    const ending = text[nextBreak - 1] === "\r" ? "\r\n" : "\n";
    const real = text.slice(start, end), key = ending + real;
    if (!restyled.has(key)) restyled.set(key, restyle(real, old, wanted, { ending, tabWidth }));
    result += text.slice(done, start) + restyled.get(key);
    done = end;
  }
  return result + text.slice(done);
}
