import assert from "node:assert/strict";
import * as fc from "fast-check";
import markdownIt from "markdown-it";
import { defuse, SIGNATURE, toComments, visibleText } from "../../src/github/markdown.ts";
import { test } from "../support/test.ts";

const renderer = markdownIt({ html: true, linkify: true }).disable("table");
const parsed = (text) => renderer.parse(text, {}).flatMap((token) => token.children ?? [token]);

test("a comment never holds an image, HTML or a mention, and always ends with the signature", async () => {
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
  await fc.assert(
    fc.property(fc.array(piece, { minLength: 1, maxLength: 16, size: "max" }), (pieces) => {
      for (const comment of toComments(pieces.join(""))) {
        const active = parsed(comment).filter(({ type }) => /^(image|html)/.test(type));
        assert.deepEqual(active.map(({ content }) => content), [SIGNATURE]);
        const prose = renderer.render(comment).replace(/<(code|a)\b[^]*?<\/\1>/g, "");
        assert.doesNotMatch(prose, /(?<![a-z\d/])@dev/);
      }
    }),
    { seed: 1, numRuns: 2000 },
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
  assert.equal(
    comments.flatMap(parsed).filter(({ info }) => info === "py").map(({ content }) => content).join("").trimEnd(),
    code,
  );
});

test("whatever the text, each comment fits and their number is bounded", () => {
  for (const text of ["x" + "🔭".repeat(40_000), "@a".repeat(10).concat(" @b".repeat(25_000))]) {
    const comments = toComments(text);
    assert.ok(comments.every((comment) => comment.length <= 65_536 && comment.isWellFormed()));
    assert.equal(comments.join("").replaceAll(`\n\n${SIGNATURE}`, "").replaceAll("\u200b", ""), text);
  }
  assert.match(toComments("x".repeat(1e6)).slice(5).join(), /^The rest is too long to post/);
});

test("where GitHub's parser would not see code, nothing is left active", () => {
  for (const text of ["www.a.example/`x ![a](u) `", "`\n[^n]: ![a](u)`", "`a\n<div>`", "a|b\n-|-\n`a|![a](u)`"]) {
    assert.doesNotMatch(defuse(text), /!\[|<div/);
  }
});

test("hidden text is taken out, however deeply nested, but not a comment in code", () => {
  assert.equal(visibleText("a<!-- b\n\nc --> `<!-- d -->`\n<!-- e"), "a `<!-- d -->`\n");
  assert.equal(visibleText(`${"> ".repeat(30_000)}<!-- a -->`), "> ".repeat(30_000));
});
