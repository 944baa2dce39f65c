import assert from "node:assert/strict";
import { openSession } from "../../src/session/open.ts";
import { call } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

test("what was allowed for the session rests while plan mode is on", async () => {
  const script = ["a", "b", "c"].flatMap((path) => [call("write_file", { path, content: "" }), { content: "Done." }]);
  using s = scratch({ "../script.json": script });
  let questions = 0;
  await using session = await openSession(
    { cwd: s.work, home: s.state, launch: { settings: { model: `scripted:${s.path("../script.json")}` } } },
    { onEvent() {}, approve: () => (questions++, Promise.resolve({ answer: "session" })) },
  );
  for (const mode of ["default", "plan", "default"]) {
    session.setMode(mode);
    await session.send({ text: "Write." });
  }
  assert.deepEqual([questions, ...["a", "b", "c"].map(s.exists)], [1, true, false, true]);
});
