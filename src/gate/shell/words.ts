import type * as syntax from "unbash";
import { quote } from "../../text/shell_word.ts";

/** One word of a command, as far as it can be known before the shell expands it. */
export interface Word {
  /** A `glob` stands for names on disk. An `unknown` word may become any number of any words. */
  kind: "literal" | "glob" | "unknown";
  /** A literal's value, with quotes removed. For the other kinds, the source. */
  text: string;
  source: string;
  /** The literal text around the expansions. */
  pieces: string[];
}

export function literal(text: string, source = text): Word {
  return { kind: "literal", text, source, pieces: [text] };
}

export function unknown(source: string): Word {
  return { kind: "unknown", text: source, source, pieces: ["", ""] };
}

/** Braces such as `{ts,js}`, which can give no option, no parent folder and no absolute path. */
const NAME_CHOICE = /^\{\w[\w.-]*(,\w[\w.-]*)+\}$/;

/** Escapes that every version of bash decodes alike. */
const PLAIN_ANSI_C = /^(?:[^\\]|\\[ntr\\'"])*$/;

export function readWord(word: syntax.Word): Word {
  // `~/` is left to whoever takes the word for a path. `~name` and `~-` could be anywhere.
  if (/^~[^/]/.test(word.text)) return unknown(word.text);
  if (!word.parts) return literal(word.value, word.text);
  const pieces = [""];
  let isUnknown = false;
  const add = (part: syntax.WordPart): void => {
    if (part.type === "DoubleQuoted") return part.parts.forEach(add);
    const isText = part.type === "Literal" || part.type === "SingleQuoted" ||
      (part.type === "AnsiCQuoted" && PLAIN_ANSI_C.test(part.text));
    if (isText) return void (pieces[pieces.length - 1] += part.value);
    pieces.push("");
    const isGlob = part.type === "Glob" ? /^[\w*?[\]!^.:-]+$/.test(part.text) : NAME_CHOICE.test(part.text);
    isUnknown ||= !isGlob;
  };
  word.parts.forEach(add);
  if (pieces.length === 1) return literal(pieces[0]!, word.text);
  return { kind: isUnknown ? "unknown" : "glob", text: word.text, source: word.text, pieces };
}

/** The one spelling of a word that allow rules are matched against. */
export function spelled({ kind, text }: Word): string {
  return kind !== "literal" || /^[\w@%+=:,./~^[\]-]+$/.test(text) ? text : quote(text);
}

/** The name of a program wherever it lies, as a disk that ignores letter case would find it. */
export function baseName({ text }: Word): string {
  return text.split(/[\\/]/).at(-1)!.toLowerCase().replace(/\.(exe|cmd|bat)$/, "");
}

/** The name of a program that comes from the PATH or a system folder. Any other keeps its path, and so is a stranger. */
export function trustedName({ text }: Word): string {
  return text.replace(/^(\/usr|\/usr\/local|\/opt\/homebrew)?\/bin\/(?=[^/]+$)/, "");
}
