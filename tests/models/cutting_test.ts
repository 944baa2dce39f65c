import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Draft } from "../../src/core/providers/draft.ts";
import { formatOf } from "../../src/core/providers/formats/mod.ts";
import { replyReader } from "../../src/core/providers/reply_reader.ts";
import { test } from "../support/test.ts";
import { DIALECTS, render } from "./servers/mod.ts";
import { TOOLS } from "./support.ts";

const SEED = { seed: 20270102, numRuns: 150 };

function assemble(format, bytes, cuts) {
  const target = { format, baseUrl: "http://model.invalid" };
  const draft = new Draft(formatOf(target).inlineTags ?? false), reader = replyReader(target, draft);
  const offsets = [0, ...cuts.map((cut) => cut % bytes.length).sort((a, b) => a - b), bytes.length], events = [];
  for (let i = 1; i < offsets.length; i++) {
    reader.feed(bytes.subarray(offsets[i - 1], offsets[i]));
    events.push(...draft.takeEvents());
  }
  reader.end();
  const calls = draft.close(TOOLS).map(({ name, args }) => ({ name, args: JSON.parse(args) }));
  const shown = [...events, ...draft.takeEvents()].filter(({ type }) => type === "text").map(({ delta }) => delta).join(
    "",
  );
  const { text, reasoning, usage, replay, thinkGap } = draft;
  return { text, reasoning, calls, shown, usage, replay, thinkGap };
}

const words = fc.string({
  unit: fc.constantFrom("a", " ", "\n", "\r\n", "é", "🎉", "語", '"', "\\", "}", "<", "data: ", "\u2028"),
});
const call = fc.record({ name: fc.constantFrom("grep", "read_file"), args: fc.record({ path: words }) });
const turn = fc.record({
  text: words.map((text) => `x${text}`),
  reasoning: words,
  calls: fc.array(call, { maxLength: 3 }),
  size: fc.integer({ min: 1, max: 9 }),
});
const cuts = fc.array(fc.nat(), { maxLength: 300, size: "max" });
const essence = ({ text, reasoning, calls }) => JSON.stringify({ text, reasoning, calls });

for (const format of Object.keys(DIALECTS)) {
  test(`${format}: a stream cut at any byte offsets gives the same message, which is the one sent`, async () => {
    await fc.assert(
      fc.property(turn, cuts, (turn, cuts) => {
        const bytes = new TextEncoder().encode(render(format, turn)), whole = assemble(format, bytes, []);
        assert.deepEqual(assemble(format, bytes, cuts), whole);
        assert.deepEqual([essence(whole), whole.shown], [essence(turn), turn.text]);
      }),
      SEED,
    );
  });
}

test("tags in the text are found however the server splits them", async () => {
  await fc.assert(
    fc.property(turn, cuts, (turn, cuts) => {
      const calls = turn.calls.map(({ name, args }) =>
        `<tool_call>${JSON.stringify({ name, arguments: args })}</tool_call>\n`
      );
      const text = `\n<think>${turn.reasoning}</think>\n\n${turn.text}${calls.join("")}`;
      const reply = assemble("chat", new TextEncoder().encode(render("chat", { text, size: turn.size })), cuts);
      assert.deepEqual([essence(reply), reply.shown], [essence(turn), turn.text]);
    }),
    SEED,
  );
});
