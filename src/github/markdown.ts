// Text on its way to and from GitHub's Markdown. `defuse` stops a model's words from notifying anyone, from loading an
// image (whose address could carry data away) and from hiding anything in HTML. It leaves links, which need a click.

import markdownIt from "markdown-it";
import { MAX_BODY_LENGTH } from "./api.ts";

/** Ends each of Hubble's comments, so that it knows them whichever account posted them. */
export const SIGNATURE = "<!-- hubble -->";

const parser = markdownIt({ html: true }).disable("table");
/** GitHub finds a table in fewer places than this one does, so only what both take for code counts as code. */
const tableParser = markdownIt({ html: true });

/** Where GitHub may pair backticks otherwise: one that is joined to an address, or a span that crosses a line's end. */
function isAmbiguous(paragraph: string, parts: { type: string }[]): boolean {
  return paragraph.split(/\s/).some((word) => word.includes("`") && /www\.|:\/\//i.test(word)) ||
    parts.filter(({ type }) => type.endsWith("break")).length !== paragraph.split("\n").length - 1;
}

function codeIn(text: string, reader: typeof parser): string {
  return reader.parse(text, {}).flatMap(({ type, content, children }) => {
    if (type === "fence") return [content];
    if (!children || isAmbiguous(content, children)) return [];
    return children.filter((child) => child.type === "code_inline").map((child) => child.content);
  }).join("\n");
}

/** Puts a zero-width space after each match, but not in code, which is inert and must stay exact to be copied. */
function breakOutsideCode(text: string, pattern: RegExp): string {
  // The parser does not say where code is, so each match gets a number to find it by.
  const numbered = text.replace(/^\ufeff+|\u200b/g, "").replace(pattern, (match, at) => `${match}\u200b${at}\u200b`);
  const numbers = /\u200b\d+\u200b/g;
  const found = (reader: typeof parser) => new Set(codeIn(numbered, reader).match(numbers));
  const inCode = found(parser).intersection(found(tableParser));
  return numbered.replace(numbers, (number) => inCode.has(number) ? "" : "\u200b");
}

const ACTIVE = new RegExp(
  [
    // A mention, though not in an address.
    String.raw`(?:@(?<![a-z\d]@|\bhttps?://[a-z\d./-]{1,200}/@)|&#0*64;|&#x0*40;|&commat;)(?!\s)`,
    // An image.
    String.raw`!(?=\[)`,
    // HTML.
    String.raw`<(?!\s|https?://)`,
    // The definition of a link or a footnote, which does not show where it stands.
    String.raw`\](?=:)`,
  ].join("|"),
  "gi",
);

export const defuse = (text: string) => breakOutsideCode(text, ACTIVE);

/** Takes out HTML comments, which whoever asks Hubble to read a page has not seen. */
export const visibleText = (text: string) => breakOutsideCode(text, /<(?=!--)/g).replace(/<\u200b!--.*?(-->|$)/gs, "");

/** Whether someone addresses Hubble. Code, quotes and hidden text only refer to it. */
export function mentionsHubble(text: string): boolean {
  let quotes = 0;
  return parser.parse(text, {}).some(({ tag, nesting, children }) => {
    if (tag === "blockquote") quotes += nesting;
    return quotes === 0 &&
      children?.some(({ type, content }) => type === "text" && /(?<![\w/])@hubble(?![\w/-])/i.test(content));
  });
}

/** Leaves room for the signature. */
const PART_LENGTH = MAX_BODY_LENGTH - 100;
const MAX_PARTS = 5;

/** The fence of a block of code that runs to the end of `text` without being closed, or "". */
function openFence(text: string): string {
  const { type, markup, info } = parser.parse(`${text}\n\nend`, {}).at(-1)!;
  return type === "fence" && markup.length <= 40 ? markup + info.match(/^\w{0,30}/)![0] : "";
}

/** A text as defused, signed comments that each fit GitHub's limit. A block of code that is split goes on in the next. */
export function toComments(text: string): string[] {
  const comments = [];
  for (let rest = text.trim().toWellFormed(); rest;) {
    if (comments.length === MAX_PARTS) rest = "The rest is too long to post. It is in the log of the workflow's run.";
    let part, end, fence;
    let room = PART_LENGTH;
    // Defusing lengthens a text, and what it takes for code depends on the cut.
    do {
      const line = rest.lastIndexOf("\n", room);
      end = rest.length <= room ? rest.length : line > room / 2 ? line : room;
      if (rest.codePointAt(end - 1)! > 0xffff) end--;
      part = defuse(rest.slice(0, end));
      fence = openFence(part);
      room = Math.floor(room * 0.75);
    } while (part.length + fence.length > PART_LENGTH);
    comments.push(`${part}${fence && `\n${fence.replace(/\w+$/, "")}`}\n\n${SIGNATURE}`);
    rest = rest.slice(end).replace(/^\n/, "");
    if (rest && fence) rest = `${fence}\n${rest}`;
  }
  return comments;
}
