import assert from "node:assert/strict";
import { call, modelServer, shell } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test, until } from "../support/test.ts";

const write = (path) => call("write_file", { path, content: "x" });
const said = (request) => request.messages.slice(1).map(({ content }) => content);
const sessions = async (s) => JSON.parse((await s.run(["sessions", "--json"])).stdout);

test("-c and -r continue with the same prefix, even after the project has changed", async () => {
  using s = scratch({ "a.txt": "one", "AGENTS.md": "old" });
  const first = await s.play([call("read_file", { path: "a.txt" }), "Read it."]);
  s.write("AGENTS.md", "new");
  const edit = call("edit_file", { path: "a.txt", old_string: "one", new_string: "two" });
  const second = await s.play([edit], ["-c", "--yolo"], { prompt: "Edit it." });
  const sent = first.requests.at(-1);
  assert.deepEqual(second.requests[0].messages.slice(0, sent.messages.length), sent.messages);
  assert.deepEqual(second.requests[0].tools, sent.tools);
  assert.equal(s.read("a.txt"), "two", "the earlier read still counts");

  const third = await s.play([write("b.txt")], ["-r", first.json.session_id.slice(0, 6)], { cwd: s.home });
  assert.deepEqual([second.json.session_id, third.json.session_id], [first.json.session_id, first.json.session_id]);
  assert.equal(third.json.permission_denials.length, 1, "--yolo does not carry over to a new task");
});

test("--fork leaves the original alone, and --no-session stores nothing", async () => {
  using s = scratch();
  const { json: { session_id: id } } = await s.play(["one"], [], { prompt: "first" });
  const fork = await s.play([], ["-r", id, "--fork"], { prompt: "forked" });
  assert.notEqual(fork.json.session_id, id);
  assert.deepEqual(said(fork.requests[0]), ["first", "one", "forked"]);
  await s.play([write("a.txt")], ["--no-session", "--yolo"]);
  await s.play([], ["-r", id, "--no-session"], { prompt: "unsaved" });
  assert.equal((await sessions(s)).length, 2);
  assert.deepEqual(said((await s.play([], ["-r", id], { prompt: "again" })).requests[0]), ["first", "one", "again"]);
  assert.match((await s.run(["audit"])).stdout, /write_file a\.txt/);
});

test(
  "a call that was running at a kill is reported, never run again, and no second process gets in",
  ["sandbox"],
  async () => {
    using s = scratch();
    using server = modelServer([shell("echo ran >> log; sleep 60"), write("after.txt")]);
    const run = s.start(["-p", "go", "--yolo"], { env: server.env });
    await until(() => s.exists("log"));
    const rival = await s.run(["-c", "-p", "me too"], { env: server.env });
    assert.equal(rival.code, 2);
    assert.match(rival.stderr, /another Hubble process/);
    assert.equal((await sessions(s))[0].status, "running");
    run.child.kill("SIGKILL");
    await run.done;
    assert.equal((await sessions(s))[0].status, "interrupted");

    assert.equal((await s.run(["resume", "-p"], { env: server.env })).code, 0);
    assert.match(server.results[0], /interrupted/);
    assert.equal(s.read("log"), "ran\n");
    assert.ok(s.exists("after.txt"), "finishing a turn keeps its flags");
  },
);

test("an approval survives a restart", async () => {
  using s = scratch();
  using server = modelServer([{ toolCalls: [...write("a").toolCalls, ...write("b").toolCalls] }, "Finished."]);
  const run = (...args) => s.run(args, { env: server.env });
  const paused = await run("-p", "go", "--on-ask", "pause");
  assert.deepEqual([paused.code, paused.stdout, (await sessions(s))[0].status], [4, "", "paused"]);
  assert.match(paused.stderr, /write_file a[^]*hubble resume \w+ -p --approve/);
  assert.equal((await run("resume", "-p")).code, 4, "with no answer it asks again");

  assert.equal((await run("resume", "-p", "--approve")).code, 4, "one approval serves one call");
  assert.deepEqual([s.exists("a"), s.exists("b")], [true, false]);
  const done = await run("resume", "-p", "--reject");
  assert.deepEqual([done.code, done.stdout, s.exists("b")], [0, "Finished.\n", false]);
  assert.match(server.results[1], /user refused/);
  assert.equal((await run("resume", "-p", "--approve")).code, 2);
  assert.equal(server.requests.length, 2);
});

test("a deny rule added during the pause beats the approval, and a new prompt passes the call over", async () => {
  using s = scratch();
  using server = modelServer([write("a"), write("b")]);
  const run = (...args) => s.run(args, { env: server.env });
  await run("-p", "go", "--on-ask", "pause");
  assert.equal((await run("resume", "-p", "--approve", "--deny", "edit(a)")).code, 4);
  assert.equal((await run("-c", "-p", "never mind")).code, 0);
  assert.deepEqual([s.exists("a"), s.exists("b")], [false, false]);
  assert.match(server.results[1], /not run/);
});

test("resume goes on after a limit or a provider's error, and repeats the answer of a finished session", async () => {
  using s = scratch();
  using server = modelServer([call("list_dir"), new Response("no", { status: 400 }), "Answer."]);
  const run = (...args) => s.run(args, { env: server.env });
  const codes = [await run("-p", "go", "--max-turns", "1"), await run("resume", "-p")].map(({ code }) => code);
  assert.deepEqual(codes, [3, 1]);
  for (const _ of [1, 2]) assert.equal((await run("resume", "-p")).stdout, "Answer.\n");
  assert.equal(server.requests.length, 3);
});

test("entering and leaving plan mode is told in a note, not by changing the prefix", async () => {
  using s = scratch();
  const planned = await s.play(["A plan."], ["--permission-mode", "plan"]);
  const built = await s.play([], ["-c"]);
  assert.match(JSON.stringify(said(planned.requests[0])), /Plan mode is on/);
  assert.deepEqual(built.requests[0].messages[0], planned.requests[0].messages[0]);
  assert.match(JSON.stringify(said(built.requests[0])), /A plan.*Plan mode is off/);
});

test("an unknown id lists the candidates", async () => {
  using s = scratch();
  assert.match((await s.play([], ["-c"])).stderr, /no session/);
  const { json } = await s.play([]);
  const { code, stderr } = await s.play([], ["-r", "zzz"]);
  assert.equal(code, 2);
  assert.ok(stderr.includes(json.session_id));
});

test("a session that is resumed in another folder is told so, once", async () => {
  using s = scratch({ "other/a": "" });
  const { json } = await s.play([]);
  for (const _ of [1, 2]) {
    const { requests } = await s.play([], ["-r", json.session_id, "-C", "other"]);
    assert.equal(JSON.stringify(requests[0]).split("The workspace is now").length, 2);
  }
});

test("resuming after an empty answer is no success", async () => {
  using s = scratch({ "../script.json": [{ content: " " }] });
  const runs = [await s.run(["-p", "go", "-m", "scripted:../script.json"]), await s.run(["resume", "-p"])];
  assert.deepEqual(runs.map(({ code }) => code), [1, 1]);
});
