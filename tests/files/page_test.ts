import assert from "node:assert/strict";
import * as fc from "fast-check";
import { readPage } from "../../src/core/files/page.ts";
import { test } from "../support/test.ts";

const FILE = { path: "log", size: Infinity };

test("a page holds the lines asked for, wherever the chunks are cut", async () => {
  const chunks = fc.array(fc.string({ unit: fc.constantFrom("a", "\n", "\r", "\r\n"), maxLength: 5 }));
  const small = fc.integer({ min: 1, max: 6 });
  await fc.assert(
    fc.property(chunks, small, small, (parts, offset, limit) => {
      const lines = parts.join("").split(/\r?\n/);
      if (lines.at(-1) === "") lines.pop();
      const last = Math.min(lines.length, offset + limit - 1);
      const text = lines.map((line, i) => `${i + 1}\t${line}`).slice(offset - 1, last).join("\n");
      const page = readPage(parts, { offset, limit, maxChars: 1000 }, FILE);
      assert.deepEqual(page, { text, last, cut: [], more: last < lines.length });
    }),
    { seed: 2027, numRuns: 2000 },
  );
});

test("a page stops reading where it ends", () => {
  function* endless() {
    for (;;) yield "line\n".repeat(1000);
  }
  assert.equal(readPage(endless(), { offset: 50_000, limit: 1, maxChars: 100 }, FILE).text, "50000\tline");
});
