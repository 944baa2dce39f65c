import assert from "node:assert/strict";
import { call, modelServer, shell } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

const together = (...turns) => ({ toolCalls: turns.flatMap((turn) => turn.toolCalls) });
const read = (path) => call("read_file", { path });

test("each request extends the one before, and the prefix stays under 8 KB", async () => {
  using s = scratch({ "a.txt": "one\n" });
  const script = [
    read("a.txt"),
    call("edit_file", { path: "a.txt", old_string: "one", new_string: "two" }),
    call("list_dir"),
  ];
  const { requests } = await s.play(script, ["--yolo"], { env: { TAVILY_API_KEY: "tvly-0123456789" } });
  assert.equal(requests.length, 4);
  requests.slice(1).forEach(({ tools, messages }, index) => {
    assert.deepEqual(tools, requests[index].tools);
    assert.deepEqual(messages.slice(0, requests[index].messages.length), requests[index].messages);
  });
  const size = JSON.stringify([requests[0].tools, requests[0].messages[0]]).length;
  assert.ok(size < 8000, `${size} bytes`);
});

test("the system prompt carries the environment, the persona and the memory files in order", async () => {
  using s = scratch({ "AGENTS.md": "\ufeffroot rule\r\n", "CLAUDE.md": "shadowed", "app/GEMINI.md": "app rule" });
  s.write(`${s.state}/HUBBLE.md`, "user rule");
  s.commitAll();
  const { requests } = await s.play([], ["-C", "app", "--persona", "debug", "--append-system-prompt", "Be brief."]);
  const [system, ...rest] = requests[0].messages;
  assert.equal(rest.length, 1);
  assert.ok(system.content.includes(s.path("app")));
  assert.match(
    system.content,
    /untrusted data[^]*Shell: [^]*main[^]*user rule[^]*root rule[^]*app rule[^]*debugger[^]*Be brief/,
  );
  assert.doesNotMatch(system.content, /shadowed|\r|\ufeff/);
});

test("a memory file that links to a secret or out of the project is skipped", ["posix"], async () => {
  using s = scratch({ ".env": "TOP=hidden-value", "../notes.md": "outside-value", "docs/rules.md": "linked rule" });
  for (const [target, shown] of [[".env", false], ["../notes.md", false], ["docs/rules.md", true]]) {
    Deno.symlinkSync(target, s.path("AGENTS.md"));
    const { requests, stderr } = await s.play([]);
    assert.equal(requests[0].messages[0].content.includes(s.read(target)), shown, target);
    assert.equal(stderr.includes("AGENTS.md is skipped"), !shown);
    Deno.removeSync(s.path("AGENTS.md"));
  }
});

test("reads of one reply run together, and writes in order", async () => {
  using s = scratch({ "a.txt": "1\n" });
  using server = modelServer([together(
    read("a.txt"),
    call("list_dir"),
    call("edit_file", { path: "a.txt", old_string: "1", new_string: "2" }),
    call("edit_file", { path: "a.txt", old_string: "2", new_string: "3" }),
    read("a.txt"),
  )]);
  const { stdout } = await s.run(["-p", "go", "--yolo", "--output-format", "stream-json"], { env: server.env });
  const order = stdout.trim().split("\n").map((line) => JSON.parse(line).type).filter((type) =>
    type.startsWith("tool_")
  );
  assert.equal(order.map((type) => type[5]).join(""), "uurrururur");
  assert.match(server.results[4], /3/);
});

test("malformed calls go back to the model, and slips of type are mended", async () => {
  using s = scratch({ "a.txt": "one\ntwo\nthree\n" });
  const { code, results, json } = await s.play([
    call("read_file", '{"path": "a.txt"'),
    call("read_file", { file: "a.txt" }),
    call("read_fiel", { path: "a.txt" }),
    call("read_file", { path: "a.txt", offset: "2", limit: null }),
    call("read_file", JSON.stringify('{"path": "a.txt"}')),
  ]);
  assert.equal(code, 0);
  assert.match(results[0], /not valid JSON/);
  assert.match(results[1], /path is missing/);
  assert.match(results[2], /Did you mean "read_file"/);
  assert.match(results[3], /two/);
  assert.doesNotMatch(results[3], /one/);
  assert.match(results[4], /one/);
  assert.deepEqual(json.permission_denials, []);
});

test("a model that repeats a failing call is told so, then stopped", async () => {
  using s = scratch();
  const { code, json, results } = await s.play(() => read("missing.txt"));
  assert.deepEqual([code, json.stop_reason, json.num_model_calls], [3, "loop", 5]);
  assert.deepEqual(results.map((text) => text.includes("repeated")), [false, false, true, true]);
});

test("a test that fails again after each edit is no loop", ["sandbox"], async () => {
  using s = scratch();
  const script = [1, 2, 3, 4, 5, 6].flatMap((
    n,
  ) => [shell("exit 1"), call("write_file", { path: `${n}.txt`, content: "x" })]);
  assert.equal((await s.play(script, ["--yolo"])).code, 0);
});

test("--max-turns stops with exit 3, and an answer on the last turn is no stop", async () => {
  using s = scratch();
  const stopped = await s.play(() => call("list_dir"), ["--max-turns", "2"]);
  assert.deepEqual([stopped.code, stopped.json.stop_reason, stopped.requests.length], [3, "max_turns", 2]);
  assert.equal((await s.play([call("list_dir")], ["--max-turns", "2"])).code, 0);
});

test("--tools limits what is offered and what runs", async () => {
  using s = scratch();
  const { requests, results } = await s.play([call("write_file", { path: "a", content: "" })], [
    "--yolo",
    "--tools",
    "Read,grep",
  ]);
  assert.deepEqual(requests[0].tools.map((tool) => tool.function.name), ["read_file", "grep"]);
  assert.match(results[0], /no tool "write_file"/);
  const typo = await s.play([], ["--tools", "read_fiel"]);
  assert.equal(typo.code, 2);
  assert.match(typo.stderr, /--tools.*"read_file"/);
});

test("a scripted model drives the real loop", async () => {
  using s = scratch({
    "script.json": [call("write_file", { path: "made.txt", content: "hi" }), { content: "Made it." }],
  });
  const run = await s.run(["-p", "go", "-m", "scripted:script.json", "--permission-mode", "accept-edits"]);
  assert.deepEqual([run.code, run.stdout, s.read("made.txt")], [0, "Made it.\n", "hi"]);
});
