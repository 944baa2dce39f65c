import assert from "node:assert/strict";
import * as fc from "fast-check";
import { compactionThreshold, shrink } from "../../src/core/compaction.ts";
import { contextTokens, sumTokens } from "../../src/protocol/tokens.ts";
import { test } from "../support/test.ts";

const WINDOW = 16_000;
const usage = { promptTokens: 0, completionTokens: 0 };
const text = fc.tuple(fc.constantFrom("word ", "語", "😀"), fc.nat(6000)).map(([unit, count]) => unit.repeat(count));
const step = fc.record({ request: fc.boolean(), calls: fc.array(fc.tuple(text, text), { maxLength: 3 }) });

function contextOf(steps) {
  const messages = [{ role: "user", text: "request 0" }];
  steps.forEach(({ request, calls }, n) => {
    const made = calls.map(([args], index) => ({ id: `${n}.${index}`, name: "tool", args }));
    messages.push({ role: "assistant", text: "thinking", calls: made, usage, moved: true });
    messages.push(...calls.map(([, result], index) => ({ role: "tool", callId: made[index].id, text: result })));
    if (request || calls.length === 0) messages.push({ role: "user", text: `request ${n + 1}` });
  });
  return { system: "system", tools: [], messages };
}

test("compaction shrinks, keeps the requests and every pair whole, and never alters arguments", async () => {
  const summary = fc.constantFrom(null, "A summary.", "Too long. ".repeat(20_000));
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 1, maxLength: 25 }),
    summary,
    async (steps, written) => {
      const before = contextOf(steps);
      fc.pre(contextTokens(before) > compactionThreshold(WINDOW));
      const after = await shrink(before, {
        window: WINDOW,
        trigger: "auto",
        facts: "Files changed: a.ts",
        summarise: () => written,
      });

      assert.ok(sumTokens(after.messages) < sumTokens(before.messages));
      assert.ok(contextTokens(after) < compactionThreshold(WINDOW));
      const requests = ({ messages }) => messages.filter((m) => m.role === "user" && !m.note).map((m) => m.text);
      assert.deepEqual(requests(after), requests(before));
      const calls = ({ messages }) => messages.flatMap((message) => message.calls ?? []);
      assert.deepEqual(calls(after).map(({ id }) => id), after.messages.flatMap((message) => message.callId ?? []));
      for (const call of calls(after)) assert.ok(calls(before).includes(call));
      assert.ok(after.messages.every((message) => message.text.isWellFormed()));
      assert.notEqual(after.messages.at(-1).role, "assistant");
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 150 });
});
