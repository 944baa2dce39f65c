import assert from "node:assert/strict";
import { judged, tableRow } from "../../scripts/bench/report.ts";
import { Rounds } from "../../scripts/bench/rounds.ts";
import { test } from "../support/test.ts";

test("a row is judged against the best reference, and skipped without one", () => {
  const row = { measure: "Step", unit: "ms", hubble: 6, target: { ratio: 0.5 } };
  assert.equal(
    tableRow({ ...row, references: { slow: 40, quick: 10 } }),
    "| Step | 6 ms | quick 10 ms, slow 40 ms | 0.60× | 0.5× | missed |",
  );
  assert.equal(judged({ ...row, references: { slow: 12 }, asides: { other: 1 } }).verdict, "met");
  assert.equal(judged({ ...row, references: {} }).verdict, "skipped");
  assert.deepEqual([5, 6].map((limit) => judged({ ...row, target: { limit } }).verdict), ["missed", "met"]);
});

test("contenders take turns, and the first round does not count", async () => {
  let clock = 0;
  const next = () => Promise.resolve(++clock);
  const rounds = await Rounds.of(2, { Hubble: next, peer: next });
  assert.deepEqual(rounds.compared(), { hubble: 4, references: { peer: 5 } });
});
