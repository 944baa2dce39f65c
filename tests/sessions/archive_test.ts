import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { call } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

const titles = async (s, ...args) =>
  JSON.parse((await s.run(["sessions", "--json", ...args])).stdout).map(({ title }) => title);

function sql(s, statement) {
  const db = new DatabaseSync(`${s.state}/hubble.db`);
  db.exec(statement);
  db.close();
}

test("sessions lists by folder, and searches prompts, answers and calls", async () => {
  using s = scratch();
  await s.play([call("glob", { pattern: "**/zebra.ts" }), 'The "Parser" is 速い.'], [], { prompt: "first job" });
  await s.play([], [], { prompt: "second job" });
  await s.play([], [], { prompt: "elsewhere", cwd: s.root + "/tmp" });
  assert.deepEqual(await titles(s), ["second job", "first job"]);
  assert.equal((await titles(s, "--all")).length, 3);
  for (const query of ["parser", "zebra.ts", 'first "parser"', "速い"]) {
    assert.deepEqual(await titles(s, "--search", query), ["first job"], query);
  }
  assert.deepEqual(await titles(s, "--search", "job* OR (NEAR"), []);
  await s.play(["A parser again."], ["-c"]);
  assert.equal((await titles(s, "--search", "parser")).length, 2, "the index catches up");
  assert.match((await s.run(["sessions"])).stdout, /done +2 +220 +unknown +\S+work +first job/);
});

test("export gives Markdown and JSONL, and never overwrites", async () => {
  using s = scratch({ "a.md": "```\ncode\n```\n" });
  await s.play([call("read_file", { path: "a.md" }), "Seen."], [], { prompt: "Look" });
  assert.match(
    (await s.run(["sessions", "export"])).stdout,
    /^# Look\n\n## User\n\nLook[^]*read_file[^]*````\n[^]*Seen\./,
  );
  assert.equal((await s.run(["sessions", "export", "-o", "out.jsonl"])).code, 0);
  assert.deepEqual(s.read("out.jsonl").trim().split("\n").map((line) => JSON.parse(line).role), [
    "user",
    "assistant",
    "tool",
    "assistant",
  ]);
  assert.equal((await s.run(["sessions", "export", "-o", "a.md"])).code, 1);
  assert.equal(s.read("a.md"), "```\ncode\n```\n");
});

test("delete and prune remove what they name, and an ambiguous id removes nothing", async () => {
  using s = scratch();
  for (const prompt of ["a", "b", "old"]) await s.play([], [], { prompt });
  sql(s, "UPDATE sessions SET id = 'abc' || title; UPDATE sessions SET updated = 0 WHERE title = 'old'");
  const ambiguous = await s.run(["sessions", "delete", "abc"]);
  assert.equal(ambiguous.code, 2);
  assert.match(ambiguous.stderr, /Several[^]*abcb[^]*abca/);
  await s.run(["sessions", "prune", "--dry-run"]);
  assert.equal((await titles(s)).length, 3);
  assert.match((await s.run(["sessions", "prune"])).stdout, /Deleted 1 session /);
  await s.run(["sessions", "delete", "abca"]);
  assert.deepEqual(await titles(s), ["b"]);
});

test("the audit log says what each call would do and who decided", async () => {
  using s = scratch({ "a.txt": "a" });
  const write = (path) => call("write_file", { path, content: "" });
  const script = [call("read_file", { path: "a.txt" }), write("b"), write("c"), write("../d"), call("nothing")];
  const { json } = await s.play(script, ["--allow", "edit(b)"]);
  await s.play([call("list_dir")]);
  const entries = JSON.parse((await s.run(["audit", "--json", "--session", json.session_id])).stdout);
  assert.deepEqual(entries.map(({ verdict }) => verdict), ["allow", "allow", "deny", "deny", "deny"]);
  assert.deepEqual(entries.slice(1).map(({ by }) => by), ["rule:edit(b)", "mode:default", "boundary", "invalid"]);
  assert.deepEqual(entries[1].effects.map(({ kind, path }) => [kind, path]), [["write", s.path("b")]]);
  assert.match((await s.run(["audit", "--verify"])).stdout, /intact: 6 entries/);
  assert.throws(() => sql(s, "DELETE FROM audit"), /append-only/);
});

for (
  const [tampering, finding] of [
    ["UPDATE audit SET body = replace(body, 'allow', 'deny') WHERE seq = 2", "Entry 2 was altered."],
    ["UPDATE audit SET session = 'other' WHERE seq = 3", "Entry 3 was altered."],
    ["DELETE FROM audit WHERE seq = 1", "Entry 1 is missing."],
    ["DELETE FROM audit WHERE seq > 1", "Entries 2 to 3 are missing."],
  ]
) {
  test(`audit --verify finds: ${finding}`, async () => {
    using s = scratch();
    await s.play([1, 2, 3].map(() => call("list_dir")));
    sql(s, `DROP TRIGGER audit_no_update; DROP TRIGGER audit_no_delete; ${tampering}`);
    const { code, stdout } = await s.run(["audit", "--verify"]);
    assert.deepEqual([code, stdout], [1, `${finding}\n`]);
  });
}

test("a file that was shown with a key taken out cannot be overwritten with that view", async () => {
  const text = "key: sk-test-0123456789abcdef\n";
  using s = scratch({ "notes.txt": text });
  await s.play(
    [call("read_file", { path: "notes.txt" }), call("write_file", { path: "notes.txt", content: "key: ?" })],
    ["--yolo"],
  );
  assert.equal(s.read("notes.txt"), text);
});

test("keys reach neither the model, the transcript nor the audit log", async () => {
  const key = "sk-test-0123456789abcdef";
  using s = scratch({ "notes.txt": `key: ${key}` });
  const script = [call("read_file", { path: "notes.txt" }), call("grep", { pattern: key })];
  const { requests } = await s.play(script, [], { prompt: `Use ${key}` });
  assert.ok(!JSON.stringify(requests[1]).includes(key));
  for (const { name, isFile } of Deno.readDirSync(s.state)) {
    assert.ok(!isFile || !s.read(`${s.state}/${name}`).includes(key), name);
  }
});
