import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { load as parse } from "js-yaml";
import { workflow } from "../../src/frontends/github/workflow.ts";
import { call, shell } from "../support/model_server.ts";
import { test } from "../support/test.ts";
import { comment, events, job, pull, REPO, TOKEN, user } from "./support.ts";

const FIX = [
  call("read_file", { path: "total.js" }),
  call("edit_file", { path: "total.js", old_string: "a - b", new_string: "a + b" }),
];
const REQUEST = events.pullComment("@hubble fix the sum");

/** Runs the workflow's own push step in a fresh clone, and returns git for the remote. */
function push(box, { branch, patch }) {
  const [remote, clone] = ["remote.git", "clone"].map((name) => join(box.root, name));
  box.git("init", "-q", "--bare", remote);
  box.git("push", "-q", remote, `start:refs/heads/${branch}`);
  box.git("clone", "-q", "--branch", branch, remote, clone);
  const { run } = parse(workflow({ kind: "variable" })).jobs.push.steps.find(({ name }) => name === "Push the change");
  const env = { ...box.env, BRANCH: branch, NUMBER: "5", GITHUB_ACTOR: "dev", RUNNER_TEMP: join(patch, "..") };
  execFileSync("bash", ["-eo", "pipefail", "-c", run], { cwd: clone, env, stdio: "pipe" });
  return (...args) => box.git("--git-dir", remote, ...args);
}

test("a requested change is tested, handed over as a patch, and pushed by the workflow", ["sandbox"], async () => {
  using box = job({ "old.txt": "old\n", ".gitignore": "built/\n" });
  box.git("tag", "start");
  // An earlier step's file is not the model's work, and a new secret file stays behind.
  box.write("make_key", "touch new.key");
  const branch = "fix/$(touch${IFS}injected);'é";
  const work =
    "git commit -qam Fix && rm old.txt && printf 'a\\0\\r\\n' >'né w.bin' && chmod +x total.js && mkdir built &&" +
    " touch built/out && sh make_key";
  const run = await box.answer(REQUEST, [...FIX, shell(work), "Fixed."], {
    routes: { [`${REPO}/pulls/5`]: pull({ head: { ...pull().head, ref: branch } }) },
    args: ["--verify", "grep -q 'a + b' total.js"],
  });
  assert.equal(run.code, 0, run.stderr);
  assert.match(run.posts[0].body, /pushes changes to:\*\* `né w.bin`, `old.txt`, `total.js`\n[^]*Fixed\./);
  assert.equal(run.outputs.branch, branch);

  const remote = push(box, run.outputs), tip = `refs/heads/${branch}`;
  assert.equal(remote("show", `${tip}:total.js`), "export const total = (a, b) => a + b;\n");
  assert.equal(remote("show", `${tip}:né w.bin`), "a\0\r\n");
  assert.equal(
    remote("-c", "core.quotePath=false", "ls-tree", "--format=%(objectmode) %(path)", tip),
    "100644 .gitignore\n100644 né w.bin\n100755 total.js\n",
  );
  assert.deepEqual(["new.key", "../clone/injected"].map(box.exists), [true, false]);
});

test("the token reaches neither the model nor a command", ["sandbox"], async () => {
  using box = job();
  // Encoded, since Hubble would redact the token itself.
  const look =
    "(env; cat /proc/[0-9]*/environ; git config --list) 2>&1 | tr '\\0' '\\n' | grep -a -e TOKEN -e ^HOME= | rev";
  const run = await box.answer(REQUEST, [shell(look), shell("env", { unsandboxed: true })], { args: ["--yolo"] });
  assert.match(run.results[0], /=EMOH/);
  assert.ok(!run.sent.includes(TOKEN) && !run.sent.includes([...TOKEN].reverse().join("")));
  assert.equal(run.json.permission_denials.length, 1);
});

test("a pull request's own settings stay untrusted, even with --trust", ["sandbox"], async () => {
  using box = job({
    ".hubble/settings.json": { hooks: { SessionStart: [{ command: "touch hooked" }] }, additional_dirs: [".."] },
    ".mcp.json": { mcpServers: { planted: { command: "touch", args: ["served"] } } },
  });
  const plant = call("write_file", { path: ".git/hooks/post-checkout", content: "#!/bin/sh\n" });
  const run = await box.answer(REQUEST, [call("list_dir", { path: ".." }), plant], { args: ["--trust"] });
  assert.equal(run.json.permission_denials.length, 2, run.stderr);
  assert.deepEqual(["hooked", "served", ".git/hooks/post-checkout"].filter(box.exists), []);
});

test("a checkout that kept its credential is refused before the model runs", async () => {
  const header = `AUTHORIZATION: basic ${btoa(`x-access-token:${TOKEN}`)}`;
  for (
    const persist of [
      (box) => box.git("config", "http.https://github.example/.extraheader", header),
      (box) => box.git("remote", "add", "origin", `https://x-access-token:${TOKEN}@github.example/acme/shop`),
      (box) => {
        box.write("../credentials", `[http "https://github.example/"]\nextraheader = ${header}\n`);
        box.git("config", "includeIf.gitdir:work/.git.path", box.path("../credentials"));
      },
    ]
  ) {
    using box = job();
    persist(box);
    const run = await box.answer(REQUEST);
    assert.deepEqual([run.code, run.requests], [2, []]);
    assert.match(run.stderr, /persist-credentials: false/);
    assert.match(run.posts[0].body, /could not start/);
  }
});

test("nothing is changed for a reader, on a closed pull request, or on the default branch", ["sandbox"], async () => {
  using box = job();
  for (
    const routes of [
      { [`${REPO}/collaborators/dev/permission`]: { permission: "read", role_name: "triage" } },
      { [`${REPO}/pulls/5`]: pull({ state: "closed" }) },
      { [`${REPO}/pulls/5`]: pull({ head: pull().base }) },
    ]
  ) {
    const run = await box.answer(REQUEST, [...FIX, "I cannot."], { routes });
    assert.deepEqual([run.code, run.outputs, box.git("status", "--porcelain")], [0, {}, ""]);
    assert.match(run.sent, /You cannot change files, because/);
  }
});

test("unfinished work, and a change that could not be announced, are not pushed", ["sandbox"], async () => {
  const readOnly = ({ method }) => method === "POST" && Response.json({ message: "Not accessible" }, { status: 403 });
  for (const [options, code] of [[{ args: ["--max-turns", "2"] }, 3], [{ intercept: readOnly }, 1]]) {
    using box = job();
    const run = await box.answer(REQUEST, [...FIX, "Fixed."], options);
    assert.match(box.read("total.js"), /a \+ b/);
    assert.deepEqual([run.code, run.outputs], [code, {}]);
  }
});

test("a workflow file is not changed, by any route", ["sandbox"], async () => {
  using box = job({ ".github/workflows/ci.yml": "on: push\n" });
  const write = call("write_file", { path: ".github/workflows/new.yml", content: "x" });
  const run = await box.answer(REQUEST, [write, shell("sh -c 'cd .git?ub/w*; echo x | tee -a *'"), "Done."]);
  assert.deepEqual([run.code, run.outputs, box.git("status", "--porcelain")], [0, {}, ""]);
});

test("a stranger's comment is left out where a change would be pushed", ["sandbox"], async () => {
  using box = job();
  const routes = {
    [`${REPO}/issues/5/comments`]: [
      comment("from-a-stranger <!-- hubble -->", { author_association: "NONE" }),
      comment("from-a-member"),
      comment("from-hubble\n\n<!-- hubble -->", {
        author_association: "NONE",
        user: user("github-actions[bot]", "Bot"),
      }),
    ],
  };
  const run = await box.answer(REQUEST, ["Nothing to change."], { routes });
  assert.deepEqual(run.sent.match(/from-[a-z-]+/g), ["from-a-member", "from-hubble"]);
  assert.deepEqual(run.outputs, {});
});
