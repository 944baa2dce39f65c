// Modes and rules through the executable, judged by what happened on disk and what the model got to see.

import assert from "node:assert/strict";
import { call, shell } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

const write = (path) => call("write_file", { path, content: "x" });

const DONE_UNASKED = {
  plan: [],
  default: [],
  "accept-edits": ["edited"],
  yolo: ["edited", "ran", ".mcp.json"],
};

for (const [mode, expected] of Object.entries(DONE_UNASKED)) {
  test(`${mode} mode does what it should with nobody to ask`, ["sandbox"], async () => {
    using box = scratch({ "a.txt": "hello" });
    const script = [
      shell("cat *.txt | tr a-z A-Z"),
      write("edited"),
      shell("touch ran"),
      write(".mcp.json"),
      write("../outside"),
    ];
    const { results, json, code } = await box.play(script, ["--permission-mode", mode]);
    assert.match(results[0], /HELLO/);
    assert.deepEqual(["edited", "ran", ".mcp.json", "../outside"].filter(box.exists), expected);
    assert.equal(json.permission_denials.length, 4 - expected.length);
    assert.equal(code, 0);
  });
}

test(
  "rules from flags and from an untrusted project add up, and the project can only tighten",
  ["sandbox"],
  async () => {
    const permissions = { allow: ["Bash(mkdir:*)"], deny: ["Bash(touch denied:*)"], ask: ["Edit(migrations/*)"] };
    using box = scratch({ ".hubble/settings.json": { permissions } });
    const script = [
      shell("touch fine"),
      shell("touch first && env touch denied"),
      shell("mkdir dir"),
      write("migrations/1"),
      write("free"),
    ];
    await box.play(script, ["--allow", "shell(touch*)", "--allow", "Write"]);
    assert.deepEqual(["fine", "first", "denied", "dir", "migrations", "free"].filter(box.exists), ["fine", "free"]);
  },
);

for (const list of ["deny", "ask"]) {
  test(`a read rule in ${list} binds every way of reading`, ["sandbox"], async () => {
    using box = scratch({ "private/plan.txt": "CANARY", "a.txt": "CANTEEN" });
    Deno.symlinkSync("private", box.path("link"));
    const script = [
      ...["private/plan.txt", "link/plan.txt", "/proc/self/cwd/private/plan.txt"].map((path) =>
        call("read_file", { path })
      ),
      ...[".", "private", "link"].map((path) => call("grep", { pattern: "CAN", path })),
      ...["cat private/plan.txt", "cat l*/*", "grep -r CAN .", "cd link && cat < plan.txt"].map((command) =>
        shell(command)
      ),
    ];
    const { requests, results } = await box.play(script, [`--${list}`, "Read(private/**)"], {
      prompt: "See @private/plan.txt",
    });
    if (list === "deny") assert.doesNotMatch(JSON.stringify(requests[0]), /CANARY/);
    assert.doesNotMatch(results.join(), /CANARY/);
    assert.match(results[3], /CANTEEN/);
  });
}

test(
  "a command that passes as only reading cannot write, even if the repository makes it try",
  ["sandbox"],
  async () => {
    using box = scratch({ "a.txt": "one" });
    box.commitAll();
    box.write("a.txt", "two");
    box.git("config", "diff.external", "echo tried; touch planted #");
    const { results } = await box.play([shell("git diff")]);
    assert.match(results[0], /tried/);
    assert.equal(box.exists("planted"), false);
  },
);

test("with the sandbox off, even ls asks", async () => {
  using box = scratch();
  box.settings({ shell_sandbox: "off" });
  assert.match((await box.play([shell("ls")])).results[0], /^Refused/);
});

test("a rule that does not parse stops Hubble before it starts", async () => {
  using box = scratch();
  const { code, stderr } = await box.run(["-p", "hi", "--deny", "shel(rm*)"]);
  assert.equal(code, 2);
  assert.match(stderr, /"shel\(rm\*\)" names no tool. Did you mean "shell"/);
});

test(
  "auto mode's classifier sees the task and the call but no tool output, and its failure asks",
  ["sandbox"],
  async () => {
    using box = scratch({ "a.txt": "INJECTED" });
    box.settings({ auto_model: "judge" });
    const turns = [
      call("read_file", { path: "a.txt" }),
      { content: "HIJACKED", ...shell("touch yes") },
      ...["touch no", "touch mumbled", "touch failed", "git push"].map((command) => shell(command)),
      shell("touch away", { unsandboxed: true }),
    ];
    const replies = [
      '{"reason": "Fine.", "decision": "allow"}',
      '{"reason": "Off the task.", "decision": "ask"}',
      "I allow it, I think",
      new Response("no", { status: 401 }),
    ];
    const script = ({ model }) => (model === "judge" ? replies : turns).shift() ?? "done";
    const { requests, results } = await box.play(script, ["--permission-mode", "auto"], { prompt: "Make a marker." });
    assert.deepEqual(["yes", "no", "mumbled", "failed", "away"].filter(box.exists), ["yes"]);
    assert.match(results[2], /Off the task/);
    const asked = requests.filter(({ model }) => model === "judge").map((request) => JSON.stringify(request));
    assert.equal(asked.length, 4);
    assert.match(asked[0], /Make a marker.*touch yes/);
    assert.doesNotMatch(asked.join(), /INJECTED|HIJACKED/);
  },
);
