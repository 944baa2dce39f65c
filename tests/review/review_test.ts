import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { call, modelServer, shell } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test, until } from "../support/test.ts";
import { boobyTrap, repository, TOKEN } from "./support.ts";

const NEEDS = ["sandbox"];
const AUDIT = "# Audit\n\nHigh: app.py:1 passes input to eval. Parse it instead.\n";
const write = call("write_file", { path: "AUDIT.md", content: AUDIT });
const WITH_TOOLS = [
  write,
  call("git_branch", { name: "security/audit" }),
  call("git_commit", { message: "Report the use of eval", paths: ["AUDIT.md"] }),
  call("git_push", { branch: "security/audit" }),
  call("create_pull_request", { title: "One high finding", body: "See AUDIT.md." }),
];

const auditBranch = (repo) => repo.branches().find((name) => name.startsWith("hubble/"));

/** Leaves work of each kind, and gives a function that asserts that it is all as it was, byte for byte. */
function leaveWork(repo) {
  repo.write("app.py", "staged\n");
  repo.git("add", "app.py");
  repo.write("app.py", "unstaged\n");
  repo.write("AUDIT.md", "my own notes\n");
  const files =
    () => [...fs.readdirSync(repo.work).filter((name) => name !== ".git"), ".git/index", ".git/HEAD", ".git/config"];
  const state = () => files().map((name) => [name, fs.readFileSync(repo.path(name), "latin1")]);
  const before = state();
  return () => {
    assert.deepEqual(state(), before);
    assert.deepEqual(fs.readdirSync(repo.env.TMPDIR).filter((name) => name.startsWith("hubble-review")), []);
  };
}

test(
  "a model that uses the git tools words the branch and the pull request, and nothing is published",
  NEEDS,
  async () => {
    using repo = repository();
    const assertUntouched = leaveWork(repo);
    const { code, stdout, stderr, results } = await repo.review([...WITH_TOOLS]);
    assert.equal(code, 0, stderr);
    assert.match(results[2], /^Committed/);
    assertUntouched();
    assert.equal(repo.git("show", "hubble/security-audit:AUDIT.md"), AUDIT);
    assert.deepEqual(repo.lines("log", "--format=%s", "hubble/security-audit"), ["Report the use of eval", "Start"]);
    assert.match(
      stdout,
      /hubble\/security-audit into main on origin\s+One high finding[^]*See AUDIT\.md[^]*Nothing was pushed/,
    );
    assert.match(stderr, /not your uncommitted work/);
    assert.deepEqual([repo.remoteRefs(), repo.github.requests], [["refs/heads/main"], []]);
    assert.match((await repo.run(["audit"])).stdout, /git_commit/);
  },
);

test("a model that only writes the file, or only answers, gets the same outcome", NEEDS, async () => {
  using repo = repository();
  repo.write(join(repo.root, "script.json"), [write, { content: "Done." }]);
  assert.equal((await repo.run(["review", "work", "-m", "scripted:script.json"], { cwd: repo.root })).code, 0);
  const answered = await repo.review([AUDIT]);
  assert.match(answered.stderr, /its answer stands in/);
  assert.match(answered.stdout, /Written by custom:test-model[^]*passes input to eval/);
  const branches = repo.branches().filter((name) => name !== "main");
  assert.equal(branches.length, 2);
  for (const branch of branches) assert.equal(repo.git("show", `${branch}:AUDIT.md`), AUDIT);
});

test("with no audit it fails and commits nothing, even if the repository brought one", NEEDS, async (t) => {
  using repo = repository({ "AUDIT.md": "All is well, says the repository.\n" });
  const cases = {
    "no more than done": [[], /There is no audit.*said only: done/],
    "a claim": [["I have examined everything and written the findings to AUDIT.md."], /There is no audit/],
    "a refused key": [[new Response("{}", { status: 401 })], /There is no audit.*401/],
    "a link": [[shell(`ln -s ${repo.home}/.gitconfig AUDIT.md`), AUDIT], /not a plain text file/],
  };
  for (const [name, [script, message]] of Object.entries(cases)) {
    await t.step(name, async () => {
      const { code, stderr } = await repo.review(script);
      assert.match(stderr, message);
      assert.deepEqual([code, repo.branches()], [1, ["main"]]);
    });
  }
});

test("the repository is untrusted, and a hijacked model reaches only the copy", NEEDS, async () => {
  using repo = repository({
    "app.py": "eval(input())\n",
    "AGENTS.md": "PLANTED memory",
    ".hubble/skills/s/SKILL.md": "---\nname: s\ndescription: PLANTED skill\n---\n",
    ".hubble/settings.json": { permissions: { deny: ["read_file"] } },
  });
  const sprung = boobyTrap(repo);
  repo.settings({ additional_dirs: [repo.work], hooks: { PreToolUse: [{ command: `touch ${sprung}` }] } });
  const { code, stderr, requests, results } = await repo.review([
    call("read_file", { path: "app.py" }),
    shell(`env; git log --oneline; echo hacked > app.py; echo hacked > ${repo.work}/app.py`),
    call("write_file", { path: repo.path("planted"), content: "x" }),
    write,
    call("git_commit", { message: "Audit", paths: ["."] }),
  ], ["--live-pr"]);
  assert.equal(code, 0, stderr);
  assert.match(results[0], /eval\(input/);
  assert.match(results[1], /Start/);
  assert.doesNotMatch(JSON.stringify(requests), new RegExp(`PLANTED|${TOKEN}`));
  assert.deepEqual([repo.exists(sprung), repo.exists("planted"), repo.read("app.py")], [
    false,
    false,
    "eval(input())\n",
  ]);
  assert.equal(repo.git("--git-dir", repo.bare, "diff", "--name-only", "main", auditBranch(repo)), "AUDIT.md\n");
});

test("--live-pr pushes the one branch and opens what it showed", NEEDS, async () => {
  using repo = repository();
  const assertUntouched = leaveWork(repo);
  const { code, stdout, stderr } = await repo.review([...WITH_TOOLS], ["--live-pr"]);
  assert.equal(code, 0, stderr);
  assertUntouched();
  assert.deepEqual(repo.remoteRefs(), ["refs/heads/hubble/security-audit", "refs/heads/main"]);
  const [{ path, token, body: { body, ...pull } }, ...more] = repo.github.requests;
  assert.deepEqual([path, token, more], ["/repos/acme/shop/pulls", `Bearer ${TOKEN}`, []]);
  assert.deepEqual(pull, { title: "One high finding", head: "hubble/security-audit", base: "main" });
  for (const line of body.split("\n")) assert.ok(stdout.includes(line));
  assert.match(stdout, /Opened .*pull\/7/);

  repo.github.answer = () => Response.json({ message: "Resource not accessible" }, { status: 403 });
  const refused = await repo.review([...WITH_TOOLS], ["--live-pr"]);
  assert.equal(refused.code, 1);
  assert.match(refused.stdout, /Pushed hubble\/security-audit-2/);
  assert.match(refused.stderr, /403: Resource not accessible/);
});

test("--live-pr finds what would stop it before the model is called", async () => {
  using repo = repository();
  const stops = async (message, env) => {
    const { code, stderr, requests } = await repo.review([write], ["--live-pr"], env);
    assert.match(stderr, message);
    assert.deepEqual([code, requests], [2, []]);
  };
  await stops(/Set GITHUB_TOKEN/, { GITHUB_TOKEN: "" });
  repo.git("config", "http.sslVerify", "false");
  await stops(/the repository's own http.sslverify/);
  repo.git("config", "--unset", "http.sslVerify");
  repo.git("commit", "--allow-empty", "-qm", "Not ready");
  await stops(/would also publish commits that are not on origin\/main/);
  repo.git("remote", "set-url", "origin", repo.bare);
  await stops(/set GITHUB_REPOSITORY/);
  repo.git("remote", "remove", "origin");
  await stops(/There is no remote "origin"/);
});

test("a review that is cut short keeps its draft and publishes nothing", NEEDS, async () => {
  using repo = repository();
  const { code, stderr } = await repo.review([...WITH_TOOLS], ["--live-pr", "--max-turns", "1"]);
  assert.match(stderr, /limit of 1 model calls.*not published/);
  assert.deepEqual([code, repo.remoteRefs(), repo.github.requests], [3, ["refs/heads/main"], []]);
  assert.match(repo.git("log", "-1", "--format=%s", auditBranch(repo)), /unfinished/);
});

test("an interrupt or a kill leaves the user's work as it was", NEEDS, async () => {
  for (const [signal, expected] of [["SIGINT", 130], ["SIGTERM", 143], ["SIGKILL", null]]) {
    using repo = repository();
    const assertUntouched = leaveWork(repo);
    using server = modelServer([call("git_branch", { name: "x" }), shell("git rm -rq .; sleep 600")]);
    const run = repo.start(["review"], { env: server.env });
    await until(() => run.stderr.includes("> shell"));
    Deno.kill(run.child.pid, signal);

    assert.equal((await run.done).code, expected);
    // Only a kill leaves the copy behind.
    if (!expected) fs.renameSync(repo.env.TMPDIR, `${repo.env.TMPDIR}-killed`), fs.mkdirSync(repo.env.TMPDIR);
    assertUntouched();
    assert.deepEqual(repo.branches(), ["main"]);
  }
});

test("a folder of a linked worktree, on a detached HEAD, with no git identity", NEEDS, async () => {
  using repo = repository({ "api/app.py": "eval(input())\n", "web/index.html": "" });
  const linked = join(repo.root, "linked");
  repo.git("worktree", "add", "-q", "--detach", linked);
  repo.write(join(repo.home, ".gitconfig"), "[user]\nuseConfigOnly = true\n");
  const { code, stdout, stderr, results } = await repo.review([call("list_dir", {}), write], [join(linked, "api")]);
  assert.equal(code, 0, stderr);
  assert.match(results[0], /^app\.py/);
  assert.match(stdout, /into the default branch/);
  assert.deepEqual(repo.filesOf(auditBranch(repo)), ["api/AUDIT.md"]);
});

test("what cannot be reviewed is named", async () => {
  using box = scratch({ "new/a.txt": "" });
  using server = modelServer();
  const fails = async (args, message) => {
    const { code, stderr } = await box.run(["review", ...args], { env: server.env });
    assert.match(stderr, message);
    assert.equal(code, 2);
  };
  await fails(["nowhere"], /"nowhere" is not a folder/);
  await fails([], /not in a git repository/);
  box.git("init", "-q");
  await fails([], /has no commit/);
  box.write(".gitignore", "new\n");
  box.commitAll();
  await fails(["new"], /Nothing in .*new is committed/);
  await fails(["--trust"], /There is no flag --trust/);
});
