import assert from "node:assert/strict";
import * as fc from "fast-check";
import { applyEdits } from "../../src/core/files/edit.ts";
import { decode, encode } from "../../src/core/files/encoding.ts";
import { fileOperations } from "../../src/core/files/mod.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

const SEED = 2027;
const edited = (text, old_string, new_string, replace_all?) =>
  applyEdits(text, [{ old_string, new_string, replace_all }], 1e7).text;
const joined = (...parts) => fc.array(fc.constantFrom(...parts), { maxLength: 12 }).map((found) => found.join(""));

test("any text file decodes and encodes to the same bytes", async () => {
  const piece = fc.oneof(
    fc.uint8Array({ min: 1, maxLength: 3 }),
    fc.string({ unit: "binary", maxLength: 4 }).map((text) => new TextEncoder().encode(text)),
    fc.constantFrom([0xef, 0xbb, 0xbf], [0xff, 0xfe], [0xfe, 0xff], [0xed, 0xb2, 0x80], [0xef, 0xbf, 0xbd]),
  );
  const encodings = new Set();
  await fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const bytes = new Uint8Array(pieces.flatMap((part) => [...part])), decoded = decode(bytes);
      fc.pre(decoded !== null);
      encodings.add(decoded.encoding);
      assert.deepEqual(encode(decoded), bytes);
    }),
    { seed: SEED, numRuns: 3000 },
  );
  assert.equal(encodings.size, 4);
});

test("an edit changes no byte outside its span", async () => {
  using box = scratch();
  const path = box.path("file"), utf16 = (text) => Buffer.from(text, "utf16le");
  const formats = [
    { head: [], bytesOf: (text) => Buffer.from(text) },
    { head: [0xef, 0xbb, 0xbf], bytesOf: (text) => Buffer.from(text) },
    { head: [...Buffer.from("ü"), 0x80], bytesOf: (text) => Buffer.from(text) },
    { head: [0xe9, 0x20], bytesOf: (text) => Buffer.from(text, "latin1") },
    { head: [0xff, 0xfe], bytesOf: utf16 },
    { head: [0xfe, 0xff], bytesOf: (text) => utf16(text).swap16() },
  ];
  const around = joined("a", "é", " ", "\t", "\n", "\r\n", "\r", " \n", "$&", "'", "\u00a0");
  const inside = joined("b", "é", " ", "\t", "\n", "\r\n", "$1");
  const cases = fc.tuple(fc.constantFrom(...formats), around, inside, inside, around, fc.boolean());
  await fc.assert(
    fc.asyncProperty(cases, async ([{ head, bytesOf }, before, old, wanted, after, sendsSpaces]) => {
      const start = Buffer.concat([Buffer.from(head), bytesOf(before)]), end = bytesOf(after);
      box.write(path, Buffer.concat([start, bytesOf(`<${old}>`), end]));
      const { hash } = await fileOperations.read(path, { offset: 1, limit: 1, maxChars: 100 });
      const old_string = `<${sendsSpaces ? old.replaceAll("\t", "    ") : old}>`.replaceAll("\r", "");
      const target = { path, seen: { path, hash, whole: false }, draft: box.path("draft") };
      await fileOperations.edit(target, [{ old_string, new_string: `[${wanted}]` }]);

      const bytes = Buffer.from(Deno.readFileSync(path));
      assert.deepEqual(bytes.subarray(0, start.length), start);
      assert.deepEqual(bytes.subarray(bytes.length - end.length), end);
      const visible = (span) => span.filter((byte) => byte > 0x20);
      const span = bytes.subarray(start.length, bytes.length - end.length);
      assert.deepEqual(visible(span), visible(bytesOf(`[${wanted}]`)));
    }),
    { seed: SEED, numRuns: 600 },
  );
});

test("in a file with one kind of line end, an edit is a plain replacement", async () => {
  const text = joined("a", "b", " ", "\t", "\n", "$&", "’");
  await fc.assert(
    fc.property(text, text, text, fc.constantFrom("\n", "\r\n"), (rest, old, wanted, ending) => {
      fc.pre(old !== "" && old !== wanted);
      const file = `${rest}${old}${rest}\n${rest}`, styled = (plain) => plain.replaceAll("\n", ending);
      assert.equal(edited(styled(file), old, wanted, true), styled(file.replaceAll(old, () => wanted)));
    }),
    { seed: SEED, numRuns: 2000 },
  );
});

const EXAMPLES = [
  ["new lines take their neighbours' endings", "a\nb\r\nc\n", "b", "b\nx", "a\nb\r\nx\r\nc\n"],
  ["also on a last line that has none", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
  ["mixed endings inside the span stay", "a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nb\nc\nD", "A\r\nb\nc\r\nD\n"],
  ["CRLF sent for an LF file", "a\nb\n", "a\r\nb", "a\r\nc", "a\nc\n"],
  ["dollar signs are literal", "x\n", "x", "$& $$ $1 $`", "$& $$ $1 $`\n"],
  ["a line is deleted", "a\r\nb\r\nc\r\n", "b\n", "", "a\r\nc\r\n"],
  [
    "four spaces for a tab",
    "{\n\tif a {\n\t}\n",
    "    if a {\n",
    "    if b {\n        c\n",
    "{\n\tif b {\n\t\tc\n\t}\n",
  ],
  ["two spaces for a tab", "\t\tgo()\n", "    go()", "    go()\n      on()", "\t\tgo()\n\t\t\ton()\n"],
  ["tabs for spaces", "if a:\n    b\n", "if a:\n\tb", "if a:\n\tb\n\t\tc", "if a:\n    b\n        c\n"],
  ["curly quotes stay", "say(“it’s”, 1)\n", `say("it's", 1)`, `say("it's", 2)`, "say(“it’s”, 2)\n"],
  ["a no-break space stays", "10\u00a0kg net\n", "10 kg net", "10 kg gross", "10\u00a0kg gross\n"],
  ["trailing spaces stay on unchanged lines", "a  \nb\n", "a\nb", "a\nc", "a  \nc\n"],
  ["trailing spaces can be removed", "a  \nb\n", "a  \n", "a\n", "a\nb\n"],
  ["an exact match beats a folded one", "'a' ‘a’\n", "'a'", "'b'", "'b' ‘a’\n"],
];

for (const [name, text, old, wanted, expected] of EXAMPLES) {
  test(`edit: ${name}`, () => assert.equal(edited(text, old, wanted), expected));
}

test("a miss shows the nearest real text and changes nothing by similarity", () => {
  const text = "import x\n\nfunction total(items) {\n  return sum(items) + 1;\n}\n";
  const nearest = /nearest text is:\n3\tfunction total\(items\) \{\n4\t {2}return sum\(items\) \+ 1;$/;
  assert.throws(() => edited(text, "function total(item) {\n  return sum(item);", "y"), nearest);
  assert.throws(() => edited(text, "1\timport x", "y"), /Leave out the line numbers/);
  assert.throws(() => edited("if a:\n    b\n", "if a:\nb", "y"), /not in the file/);
});

test("several matches show their lines", () => {
  assert.throws(() => edited("a = 1\nb\nc = 1\n", "= 1", "= 2"), /matches 2 places:\n1\ta = 1\n3\tc = 1\n/);
  assert.throws(() => edited("aaa", "aa", "b"), /matches 2 places/);
  assert.throws(() => edited("‘a’\n‘a’\n", "'a'", "b", true), /matches 2 places/);
});

test("an edit that would blow the file up is refused before it is made", () => {
  assert.throws(() => edited("a".repeat(10_000), "a", "b".repeat(1e6), true), /too large/);
});
