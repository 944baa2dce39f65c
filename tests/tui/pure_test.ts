import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Editor } from "../../src/frontends/tui/input/editor.ts";
import { bestMatches } from "../../src/frontends/tui/input/fuzzy.ts";
import { mentionedPaths } from "../../src/frontends/tui/input/mentions.ts";
import { diffOf } from "../../src/frontends/tui/output/diff.ts";
import { Reply } from "../../src/frontends/tui/output/reply.ts";
import { KeyDecoder } from "../../src/frontends/tui/terminal/keys.ts";
import { harmless } from "../../src/frontends/tui/terminal/screen.ts";
import { bold, red, STYLE_CODE } from "../../src/frontends/tui/terminal/style.ts";
import { fold, graphemes, widthOf, wrap } from "../../src/frontends/tui/terminal/width.ts";
import { test } from "../support/test.ts";

const check = (...args) => fc.assert(fc.property(...args), { seed: 6, numRuns: 200 });
const joined = (parts, between = "") =>
  fc.array(fc.constantFrom(...parts), { maxLength: 40, size: "max" }).map((all) => all.join(between));
const bare = (text) => text.replace(STYLE_CODE, "");
const prose = joined(["a", "word", " ", " ", "日本", "👨‍👩‍👧", "🇯🇵", "e\u0301", "❤️", "averyveryverylongword"]);
const steps = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 });

function pieces(text, sizes) {
  const all = [], chars = [...text];
  while (chars.length) all.push(chars.splice(0, sizes[all.length % sizes.length]).join(""));
  return all;
}

function streamed(parts, width = 60) {
  const reply = new Reply(), lines = [];
  for (const part of parts) {
    reply.add(part);
    lines.push(...reply.take(width));
    reply.preview(width);
  }
  return [...lines, ...reply.take(width, true)];
}

test("widths go by grapheme", () => {
  assert.deepEqual(["ab", "日本", "👨‍👩‍👧", "🇯🇵", "e\u0301", "❤️", "✓─"].map(widthOf), [2, 4, 2, 2, 1, 2, 2]);
});

test("wrapping fits the width, and loses only the spaces at its breaks", () => {
  check(prose, prose, fc.integer({ min: 4, max: 30 }), (plain, painted, width) => {
    const text = plain + bold(red(painted));
    for (const row of [...wrap(text, width), ...fold(text, width)]) assert.ok(widthOf(row) <= width, row);
    assert.equal(bare(fold(text, width).join("")), plain + painted);
    assert.equal(bare(wrap(text, width).join("")).replaceAll(" ", ""), (plain + painted).replaceAll(" ", ""));
  });
});

test("keys are the same wherever the input is split", () => {
  const input = joined([
    "a",
    "é🙂",
    "\r",
    "\x1b[A",
    "\x1b[Z",
    "\x1bv",
    "\x1b[13;2u",
    "\x7f",
    "\x1b[200~x\r\x1b[Ay\x1b[201~",
  ]);
  const decode = (chunks) => {
    const decoder = new KeyDecoder();
    return chunks.flatMap((chunk) => decoder.push(chunk)).map(({ name, text }) =>
      name === "text" ? text : `<${name} ${text}>`
    ).join("");
  };
  check(input, steps, (text, sizes) => assert.equal(decode(pieces(text, sizes)), decode([text])));
  assert.equal(
    decode(["\x1b[13;2u\x1b[Z\x1bv\x1b[27u\x1b[99;5u"]),
    "<shift+enter ><shift+tab ><alt+v ><escape ><ctrl+c >",
  );
});

test("the caret stays between graphemes and inside the rows that are drawn", () => {
  const names = [
    "left",
    "right",
    "backspace",
    "delete",
    "ctrl+w",
    "alt+b",
    "alt+f",
    "ctrl+u",
    "ctrl+k",
    "ctrl+y",
    "home",
    "ctrl+-",
    "up",
    "down",
  ];
  const keys = fc.array(
    fc.oneof(fc.constantFrom(...names), fc.constantFrom("+日本", "+a b ", "+\n", "+🙂", "+\t", "+e\u0301")),
    { maxLength: 60, size: "max" },
  );
  check(keys, (pressed) => {
    const editor = new Editor();
    for (const name of pressed) {
      if (name === "up" || name === "down") editor.moveRow(name === "up" ? -1 : 1, 12);
      else assert.ok(editor.key(name[0] === "+" ? { name: "text", text: name.slice(1) } : { name, text: "" }));
      const { text, caret } = editor, { lines, caret: { row, column } } = editor.render(12, 3);
      assert.equal(
        graphemes(text.slice(0, caret)).length + graphemes(text.slice(caret)).length,
        graphemes(text).length,
      );
      assert.ok(lines.length <= 3 && row in lines && column < 12 && lines.every((line) => widthOf(line) < 12));
    }
  });
});

const BLOCKS = [
  "# Title",
  "Some **bold** text\nover two lines with `code`.",
  "- one\n- two\n  - inner\n- three",
  "1. first\n1. second\n\n   more of it\n1. third",
  "```js\nconst a = `x\n\ny`;\n/* a\n b */\n```",
  "1. step\n   ```sh\n   ls\n   ```\n2. next",
  "| a | b |\n|---|--:|\n| 日本 | 1 |\n| x | 22 |",
  "> quoted\n> more",
  "---",
];

test("a reply looks the same however it is streamed", () => {
  const source = fc.array(fc.constantFrom(...BLOCKS), { maxLength: 6 }).map((blocks) => blocks.join("\n\nThen:\n\n"));
  check(source, steps, (text, sizes) => assert.deepEqual(streamed(pieces(text, sizes)), streamed([text])));
  assert.deepEqual(streamed([BLOCKS[3]]).map(bare), ["  1. first", "  2. second", "     more of it", "  3. third"]);
});

test("no Markdown loses a word or lets a control character through", () => {
  const noise = [
    "\n",
    "\n\n",
    "```",
    "~~~",
    "- ",
    "1. ",
    "> ",
    "|",
    "**",
    "`",
    "<b>",
    "    ",
    "\t",
    "\r",
    "\x1b[2J",
    "&#27;",
    "\x9b",
    "#",
    "[",
    "]",
  ];
  check(joined([...noise, " W ", " W "]), steps, (text, sizes) => {
    const lines = streamed(pieces(text, sizes));
    for (const line of lines) assert.equal(harmless(line), line);
    // A fence's first line is its label.
    if (!/```|~~~/.test(text)) assert.equal(lines.join("").split("W").length, text.split("W").length);
  });
});

test("a huge block is handed over as it grows", () => {
  const blocks = [
    "word ".repeat(20_000),
    "x".repeat(100_000),
    `|a|b|\n|-|-|\n${"|word|2|\n".repeat(5000)}`,
    "> word\n".repeat(9000),
  ];
  for (const text of blocks) {
    const reply = new Reply(), lines = pieces(text, [500]).flatMap((part) => (reply.add(part), reply.take(80)));
    const letters = (all) => all.match(/word|x/g)?.length ?? 0;
    assert.ok(letters(lines.join("")) > letters(text) * 0.7);
    assert.equal(letters([...lines, ...reply.take(80, true)].join("")), letters(text));
  }
});

test("a diff numbers each side's lines, and hides no change", () => {
  const before = Array.from({ length: 12 }, (_, index) => `l${index + 1}\n`).join("");
  const shown = (after) => diffOf({ before, after }).lines(60).map((line) => bare(line).trim());
  assert.deepEqual(shown(before.replace("l1\n", "").replace("l12\n", "l12")), [
    ...[
      "1 - l1",
      "1   l2",
      "2   l3",
      "⋮",
      "9   l10",
      "10   l11",
      "12 - l12",
      "11 + l12",
      "\\  No newline at end of file",
    ],
  ]);
});

test("a file's own name ranks first", () => {
  const paths = ["docs/parsers/a.md", "src/reparse.ts", "src/p/a/r/s/e.ts", "src/parse.ts", "readme.md"];
  assert.deepEqual(bestMatches("Parse", paths).map((index) => paths[index]), [paths[3], paths[1], paths[0], paths[2]]);
});

test("a line number after a path is not part of it", () => {
  const typed = "see @a.ts:2, @b.ts#L2-L3 (@c.ts:4:7) and @d.ts:1-2.";
  assert.deepEqual(mentionedPaths(typed, "/nowhere"), ["a.ts", "b.ts", "c.ts", "d.ts"]);
});
