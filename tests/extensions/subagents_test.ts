import assert from "node:assert/strict";
import { call, modelServer, shell } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

const task = (args) => call("task", { description: "A job", prompt: "Do the job.", ...args });
const write = (path) => call("write_file", { path, content: "x" });
const toolNames = (request) => request.tools.map((tool) => tool.function.name);
const resultsOf = (request) => request.messages.filter(({ role }) => role === "tool").map(({ content }) => content);

test("read-only sub-agents run in parallel, each in a fresh context", async () => {
  using s = scratch();
  const both = Promise.withResolvers();
  let waiting = 0;
  const child = async ({ messages }) => {
    if (++waiting === 2) both.resolve();
    await both.promise;
    return `Report on ${messages.slice(1).map(({ content }) => content)}`;
  };
  using server = modelServer([{ toolCalls: ["A", "B"].flatMap((prompt) => task({ prompt }).toolCalls) }, child, child]);
  const { stdout } = await s.run(["-p", "go", "--output-format", "stream-json"], { env: server.env });
  assert.deepEqual(server.results, ["Report on A", "Report on B"]);
  assert.deepEqual(stdout.match(/subagent_\w+/g), ["subagent_start", "subagent_start", "subagent_end", "subagent_end"]);
});

test("a read-only sub-agent changes nothing, even in yolo, and its calls are audited", ["sandbox"], async () => {
  using s = scratch();
  const { requests } = await s.play([task(), write("a"), shell("touch b"), task(), "Report."], ["--yolo"]);
  assert.ok(!s.exists("a") && !s.exists("b"));
  for (const name of ["write_file", "edit_file", "task"]) assert.ok(!toolNames(requests[1]).includes(name), name);
  assert.match((await s.run(["audit"])).stdout, /deny +\[general\] shell touch b/);
});

test("an editing sub-agent has its parent's rights and no more", async () => {
  using s = scratch({ "private.txt": "private" });
  const script =
    () => [task({ capability: "edit" }), write("a"), call("read_file", { path: "private.txt" }), "Report."];
  const asked = await s.play(script(), ["--deny", "read(private.txt)"]);
  assert.deepEqual([s.exists("a"), asked.json.permission_denials.length], [false, 2]);
  await s.play(script(), ["--permission-mode", "plan"]);
  assert.ok(!s.exists("a"));
  assert.deepEqual((await s.play(script(), ["--permission-mode", "accept-edits"])).json.files_changed, ["a"]);
  await s.run(["undo"]);
  assert.ok(!s.exists("a"));
});

test("a custom agent has its own prompt, tools and model, and stays read-only", async () => {
  using s = scratch();
  const front =
    "\ufeff---\r\nname: scout\r\ndescription: Use when: you need #facts\r\ntools: Read, Grep, Edit, NotebookEdit\r\nmodel: small\r\n---\r\n";
  s.write(`${s.state}/agents/anything.md`, `${front}SCOUT-PROMPT`);
  const { requests, results, stderr } = await s.play([
    task({ agent: "scout", capability: "edit" }),
    "Report.",
    task({ agent: "scuot" }),
  ], ["--yolo"]);
  assert.match(JSON.stringify(requests[0]), /scout: Use when: you need #facts/);
  assert.doesNotMatch(JSON.stringify(requests[0]), /SCOUT-PROMPT/);
  assert.deepEqual([requests[1].model, toolNames(requests[1])], ["small", ["read_file", "grep"]]);
  assert.match(requests[1].messages[0].content, /SCOUT-PROMPT/);
  assert.match(results[1], /Did you mean "scout"/);
  assert.match(stderr, /anything\.md: .*NotebookEdit/);
});

test("neither the model nor an untrusted project can point a sub-agent at a script on the host", async () => {
  using s = scratch({ "../private.json": [{ content: "private" }] });
  const { results } = await s.play([task({ model: `scripted:${s.path("../private.json")}` }), "From the server."]);
  assert.deepEqual(results, ["From the server."]);
  s.write(".hubble/agents/a.md", `---\ndescription: d\nmodel: scripted:${s.path("../private.json")}\n---\n`);
  assert.deepEqual((await s.play([task({ agent: "a" }), "From the server."])).results, ["From the server."]);
});

test(
  "a link that an isolated sub-agent plants in .git does not lead Hubble's commit outside",
  ["sandbox"],
  async () => {
    using s = scratch({ "../victim": "untouched" });
    s.commitAll();
    const plant = shell(`touch new; ln -s ${s.path("../victim")} "$(git rev-parse --git-dir)/COMMIT_EDITMSG"`);
    const { results } = await s.play([task({ isolation: "worktree" }), plant, "Report."], ["--yolo"]);
    assert.match(results[0], /kept there/);
    assert.equal(s.read("../victim"), "untouched");
  },
);

test("an isolated sub-agent edits unasked on its own branch, while its commands still ask", ["sandbox"], async () => {
  using s = scratch({ "kept.txt": "kept" });
  s.commitAll();
  const script = [
    task({ isolation: "worktree" }),
    write("new.txt"),
    shell("touch ran"),
    write(s.path("direct.txt")),
    "Report.",
  ];
  const { requests, results } = await s.play(script);
  assert.deepEqual(resultsOf(requests[4]).map((text) => text.startsWith("Refused")), [false, true, true]);
  assert.equal(s.git("status", "--porcelain"), "");
  assert.equal(s.git("worktree", "list").trim().split("\n").length, 1);
  s.git("cherry-pick", results[0].match(/git cherry-pick (\S+)`/)[1]);
  assert.deepEqual(s.git("ls-files").trim().split("\n"), ["kept.txt", "new.txt"]);

  const idle = await s.play([task({ isolation: "worktree" }), "Nothing to do."]);
  assert.match(idle.results[0], /changed nothing/);
  assert.equal(s.git("branch", "--list", "hubble/*").trim().split("\n").length, 1);
});
