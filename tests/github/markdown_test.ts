import assert from "node:assert/strict";
import * as fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { defuse, SIGNATURE, toComments } from "../../src/github/markdown.ts";
import { test } from "../support/test.ts";

const nodes = (node) => [node, ...(node.children ?? []).flatMap(nodes)];
const parsed = (text) => nodes(fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }));

test("a comment never holds an image, HTML or a mention, and always ends with the signature", () => {
  const piece = fc.constantFrom(
    ...["![a](u)", "![a]", "[a]: u", "<img src=u>", "<div>", "<!--", "-->", "@dev", "&#64;dev", "_@dev_", "\\@dev"],
    ...[
      "`",
      "``",
      "```",
      "~~~",
      "\n",
      "\n\n",
      "\r",
      "    ",
      "> ",
      "- ",
      "|",
      "\n|-|\n",
      "\\",
      "[x](",
      ")",
      " ",
      "\ufeff",
    ],
    ...["www.a.example/", "https://a.example/", "[^n]: ", "!", "<", "a"],
  );
  fc.assert(
    fc.property(fc.array(piece, { minLength: 1, maxLength: 16, size: "max" }), (pieces) => {
      for (const comment of toComments(pieces.join(""))) {
        const all = parsed(comment), linked = all.flatMap((node) => node.type === "link" ? node.children : []);
        assert.deepEqual(all.filter(({ type }) => /^(image|html)/.test(type)).map(({ value }) => value), [SIGNATURE]);
        const prose = all.filter((node) => node.type === "text" && !linked.includes(node));
        for (const { value } of prose) assert.doesNotMatch(value, /(?<![a-z\d])@dev/);
      }
    }),
    { seed: 1, numRuns: 600 },
  );
});

test("code, links and addresses stay exact", () => {
  const text = "Use `vec![1]`, `Vec<T>` or `@types/node` if a < b: dev@example.com, <https://a.example/@x>.\n\n" +
    "- Like so:\n\n  ```tsx\n  @sealed class A { view = <img src={a} />; }\n  ```";
  assert.equal(defuse(text), text);
});

test("a long answer is split with nothing lost, and its code stays code", () => {
  const code = Array.from({ length: 9000 }, (_, i) => `@mark line(${i})`).join("\n");
  const comments = toComments(`Here:\n\n\`\`\`py\n${code}\n\`\`\`\n\nDone.`);
  assert.equal(comments.length, 3);
  assert.equal(comments.flatMap(parsed).filter(({ lang }) => lang === "py").map(({ value }) => value).join("\n"), code);
});

test("whatever the text, each comment fits and their number is bounded", () => {
  for (const text of ["x" + "🔭".repeat(40_000), "@a".repeat(10).concat(" @b".repeat(25_000))]) {
    const comments = toComments(text);
    assert.ok(comments.every((comment) => comment.length <= 65_536 && comment.isWellFormed()));
    assert.equal(comments.join("").replaceAll(`\n\n${SIGNATURE}`, "").replaceAll("\u200b", ""), text);
  }
  assert.match(toComments("x".repeat(1e6)).slice(5).join(), /^The rest is too long to post/);
});
