import assert from "node:assert/strict";
import { call } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

const SCHEMA = { type: "object", properties: { count: { type: "integer" } }, required: ["count"] };

test("--verify hands a failure back, and passes once the model mends it", ["sandbox"], async () => {
  using s = scratch();
  const script = ["Done.", call("write_file", { path: "ok", content: "" }), "Now done."];
  const verify = "touch ../escaped; test -f ok || { echo 'ok is missing'; exit 1; }";
  const { code, json, requests } = await s.play(script, ["--permission-mode", "accept-edits", "--verify", verify]);
  assert.deepEqual([code, json.result], [0, "Now done."]);
  assert.match(requests[1].messages.at(-1).content, /ok is missing\n/);
  assert.ok(!s.exists("../escaped"), "the check runs in the sandbox");
});

test("--verify that never passes exits 1, within the limits", ["sandbox"], async () => {
  using s = scratch();
  const endless = await s.play([], ["--verify", "false"]);
  assert.deepEqual([endless.code, endless.json.stop_reason, endless.requests.length], [1, "verify_failed", 6]);
  const limited = await s.play([], ["--verify", "false", "--max-turns", "2"]);
  assert.deepEqual([limited.code, limited.requests.length], [1, 2]);
});

test("--output-schema returns validated JSON, after telling the model what was wrong", async () => {
  using s = scratch({ "schema.json": `\ufeff// counts\r\n${JSON.stringify(SCHEMA)}` });
  const script = ["Three.", '{"count": "3"}', '```json\n{"count": 3}\n```'];
  const { code, json, requests } = await s.play(script, ["--output-schema", "schema.json"]);
  assert.deepEqual([code, json.structured_output], [0, { count: 3 }]);
  assert.match(requests[2].messages.at(-1).content, /count.*integer/);
  const never = await s.play([], ["--output-schema", "schema.json"]);
  assert.deepEqual([never.code, never.json.stop_reason], [1, "invalid_output"]);
});

test("a schema may mark a property as required, as draft 3 does", async () => {
  using s = scratch({ "schema.json": { required: true, properties: { a: { type: "object", required: true } } } });
  const { code, json, requests } = await s.play(["{}", '{"a": {}}'], ["--output-schema", "schema.json"]);
  assert.deepEqual([code, json.structured_output, requests.length], [0, { a: {} }, 2]);
});

test("a malformed schema is refused before any request, with its cause", async () => {
  using s = scratch();
  for (
    const [schema, cause] of [
      ['{"type": }', /line 1/],
      [{ type: "objekt" }, /"object"/],
      [{ properties: { a: { $ref: "#/nowhere" } } }, /leads nowhere/],
      [[], /Schema object/],
    ]
  ) {
    s.write("schema.json", schema);
    const { code, requests, stderr } = await s.play([], ["--output-schema", "schema.json"]);
    assert.deepEqual([code, requests.length], [2, 0]);
    assert.match(stderr, cause);
  }
});
