// Text on its way to and from GitHub's Markdown. `defuse` stops a model's words from notifying anyone, from loading an
// image (whose address could carry data away) and from hiding anything in HTML. It leaves links, which need a click.

import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { MAX_BODY_LENGTH } from "./api.ts";

/** Ends each of Hubble's comments, so that it knows them whichever account posted them. */
export const SIGNATURE = "<!-- hubble -->";

interface Node {
  type: string;
  position?: { start: { offset?: number }; end: { offset?: number } };
  children?: Node[];
}

const parse = (text: string): Node => fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });

/** Rewrites the source of the nodes of some types with `inside`, and all the rest with `outside`. */
function rewrite(text: string, types: string[], inside: (part: string) => string, outside = (part: string) => part) {
  // The parser does not count a byte order mark.
  text = text.replace(/^\ufeff+/, "");
  let result = "", done = 0;
  for (const pending = [parse(text)]; pending.length;) {
    const { type, position, children = [] } = pending.pop()!;
    if (!types.includes(type)) pending.push(...children.toReversed());
    else {
      const start = position!.start.offset!, end = position!.end.offset!;
      result += outside(text.slice(done, start)) + inside(text.slice(start, done = end));
    }
  }
  return result + outside(text.slice(done));
}

/** Whether someone addresses Hubble. Code, quotes and hidden text only refer to it. */
export function mentionsHubble(text: string): boolean {
  return /(?<![a-z\d/])@hubble(?![a-z\d/-])/i.test(
    rewrite(text, ["code", "inlineCode", "blockquote", "html"], () => " "),
  );
}

/** Takes out HTML comments, which whoever asks Hubble to read a page has not seen. */
export function visibleText(text: string): string {
  return text.includes("<!--") ? rewrite(text, ["html"], (html) => html.replace(/<!--.*?(-->|$)/gs, "")) : text;
}

const ACTIVE = new RegExp(
  [
    // A mention, though not in an address.
    String.raw`(?:(?<![a-z\d]|https?://[a-z\d./-]{1,200}/)@|&#0*64;|&#x0*40;|&commat;)(?!\u200b|\s)`,
    String.raw`!(?=\[)`,
    String.raw`<(?=[a-z/!?])(?!https?://)`,
  ].join("|"),
  "gi",
);

/** A zero-width space makes each active mark plain text. Code is inert, and stays exact so that it can be copied. */
export function defuse(text: string): string {
  const disarm = (part: string) => part.replace(ACTIVE, "$&\u200b");
  // What was HTML is now text, which can move where code begins and ends.
  for (let round = 0; round < 3; round++) {
    const next = rewrite(text, ["code", "inlineCode"], (code) => code, disarm);
    if (next === text) return text;
    text = next;
  }
  return disarm(text);
}

/** Leaves room for the signature. */
const PART_LENGTH = MAX_BODY_LENGTH - 100;
const MAX_PARTS = 5;

/** The fence of a block of code that runs to the end of `text` without being closed, or "". */
function openFence(text: string): string {
  const last = parse(`${text}\n\nend`).children!.at(-1)!;
  return last.type === "code" && text.slice(last.position!.start.offset).match(/^(`{3,50}|~{3,50})\w{0,30}/)?.[0] || "";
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
