import assert from "node:assert/strict";
import { join } from "node:path";
import { asSent, repositoryIn } from "../../src/git/publish_pull_request.ts";
import { call, shell } from "../support/model_server.ts";
import { test } from "../support/test.ts";
import { boobyTrap, repository, TOKEN } from "./support.ts";

const OFFERED = ["--tools", "git_*,create_pull_request,shell,job"], YOLO = [...OFFERED, "--yolo"];
const branch = (name) => call("git_branch", { name });
const commit = (paths, message = "Change") => call("git_commit", { message, paths });
const push = (branch, remote) => call("git_push", { branch, remote });

test("the git tools are offered only where --tools names them", async () => {
  using repo = repository();
  const offered = async (args) => (await repo.play([], args)).requests[0].tools.map((tool) => tool.function.name);
  assert.deepEqual((await offered([])).filter((name) => /git|pull/.test(name)), []);
  assert.deepEqual(await offered(["--tools", "git_commit"]), ["git_commit"]);
});

test("branch, commit, push and pull request, with nothing run that the repository names", ["posix"], async () => {
  using repo = repository();
  repo.write("app.py", "print(input())\n");
  const sprung = boobyTrap(repo), message = "--amend $(touch x)\n\n# kept";
  const pull = call("create_pull_request", { title: "Drop eval", body: "cc @everyone" });
  const { results, requests } = await repo.play([
    branch("fix/eval"),
    commit(["app.py"], message),
    push("fix/eval"),
    pull,
  ], YOLO);
  assert.equal(results[3], `Opened ${repo.github.url}/acme/shop/pull/7`);
  assert.equal(repo.exists(sprung), false);
  assert.equal(repo.git("--git-dir", repo.bare, "log", "--format=%B", "main..fix/eval").trim(), message);
  assert.deepEqual(repo.github.requests.at(-1), {
    ...{ method: "POST", path: "/repos/acme/shop/pulls", token: `Bearer ${TOKEN}` },
    body: { title: "Drop eval", body: "cc @\u200beveryone", head: "fix/eval", base: "trunk" },
  });
  assert.ok(!JSON.stringify(requests).includes(TOKEN));
});

test("a commit holds what was named, and leaves the rest of the index as it was", ["posix"], async () => {
  using repo = repository({ "a.txt": "1", "b.txt": "1", "gone.txt": "1" });
  for (const name of ["a.txt", "b.txt", "*.txt", "--all", ":!x", "new.txt"]) repo.write(name, "2");
  Deno.removeSync(repo.path("gone.txt"));
  Deno.symlinkSync(join(repo.home, ".gitconfig"), repo.path("link"));
  repo.git("add", "b.txt");
  const named = ["*.txt", "--all", ":!x", "gone.txt", "link"];
  const { results } = await repo.play([commit(named), commit(["missing"]), commit([])], YOLO);
  assert.deepEqual(repo.filesOf("HEAD"), named);
  assert.deepEqual(repo.lines("status", "--short"), [" M a.txt", "M  b.txt", "?? new.txt"]);
  assert.match(results[1], /Nothing to commit/);
  assert.match(results[2], /Invalid arguments: paths/);
});

test("no secret, denied or outside file is committed", async () => {
  using repo = repository({ "sub/kept.txt": "1" });
  for (const name of [".env", "conf/.env", "keys/id_rsa", "private/a", "vendor/b", "ok.txt"]) repo.write(name, "2");
  repo.git("add", "conf");
  repo.settings({ allow_secret_files: true, permissions: { deny: ["read(private)", "edit(vendor/**)"] } });
  const { results } = await repo.play([commit([".env"]), commit(["private/a"]), commit(["."])], YOLO);
  assert.match(results[0], /Nothing to commit[^]*Left out[^]*\.env/);
  assert.match(results[1], /denied by the rule read\(private\)/);
  assert.match(results[2], /Left out[^]*id_rsa/);
  assert.deepEqual(repo.filesOf("HEAD"), ["ok.txt"]);

  repo.write("ok.txt", "3");
  const outside = await repo.play([commit(["../ok.txt"]), commit(["."])], [...YOLO, "-C", "sub"]);
  assert.match(outside.results[0], /outside the workspace/);
  assert.match(outside.results[1], /Nothing to commit/);
});

test("a file that has become a folder does not bring a staged secret along", async () => {
  using repo = repository({ conf: "a file, for now" });
  Deno.removeSync(repo.path("conf"));
  repo.write("conf/.env", "KEY=1");
  repo.git("add", "conf");
  await repo.play([commit(["conf"])], YOLO);
  assert.doesNotMatch(repo.git("ls-tree", "-r", "HEAD"), /\.env/);
});

test("a commit that fails leaves the index as it was", async () => {
  using repo = repository();
  repo.write("new.txt", "1");
  repo.write(".git/MERGE_HEAD", repo.git("rev-parse", "HEAD"));
  assert.match((await repo.play([commit(["new.txt"])], YOLO)).results[0], /during a merge/);
  assert.deepEqual(repo.lines("status", "--short"), ["?? new.txt"]);
});

test("names stay names: no option, refspec, URL or forced push", async () => {
  using repo = repository();
  const before = repo.git("--git-dir", repo.bare, "rev-parse", "main"), other = join(repo.root, "other.git");
  repo.git("init", "-q", "--bare", other);
  repo.git("branch", "old");
  repo.git("commit", "--amend", "-qm", "Rewritten");
  repo.git("tag", "-am", "Private", "private");
  repo.git("config", "remote.origin.push", "+refs/heads/*:refs/heads/*");
  repo.git("config", "push.followTags", "true");
  const names = ["-f", "--orphan=x", "HEAD", "@{-1}", "a b", "a..b", "refs/heads/x", "+x"];
  const pushes = [
    push("+main"),
    push(":main"),
    push("main:other"),
    push("--mirror"),
    push("main", other),
    push("main", "-f"),
  ];
  const script = [...names.map(branch), ...pushes, branch("old"), push("main"), branch("new"), push("new")];
  const { results } = await repo.play(script, YOLO);
  for (const result of results.splice(0, names.length)) assert.match(result, /cannot name a branch/);
  for (const result of results.splice(0, pushes.length)) assert.match(result, /There is no (branch|remote)/);
  assert.match(results[0], /exists/);
  assert.match(results[1], /rejected/);
  assert.deepEqual(repo.remoteRefs(), ["refs/heads/main", "refs/heads/new"]);
  assert.equal(repo.git("--git-dir", repo.bare, "rev-parse", "main"), before);
  assert.equal(repo.git("--git-dir", other, "for-each-ref"), "");
});

test("the gate judges them: they ask, and a rule against git push covers the tool", async () => {
  using repo = repository();
  const asked = await repo.play([branch("a"), call("create_pull_request", { title: "T" })], OFFERED);
  assert.deepEqual(asked.json.permission_denials.map(({ tool }) => tool), ["git_branch", "create_pull_request"]);
  const denied = await repo.play([branch("b"), push("b")], [...YOLO, "--deny", "shell(git push*)"]);
  assert.match(denied.results[1], /denied by the rule/);
  assert.deepEqual([repo.branches(), repo.remoteRefs(), repo.github.requests], [
    ["b", "main"],
    ["refs/heads/main"],
    [],
  ]);
});

test("a link planted in .git does not carry a commit's message out of the sandbox", ["sandbox"], async () => {
  using repo = repository();
  const victim = join(repo.home, "profile");
  repo.write(victim, "mine\n");
  repo.write("app.py", "changed");
  const { results } = await repo.play([
    shell(`ln -sf ${victim} .git/COMMIT_EDITMSG`),
    commit(["app.py"]),
    shell(`rm .git/COMMIT_EDITMSG; ln -sf ${victim} .git/logs/refs/heads/main`),
    commit(["app.py"]),
    shell("rm .git/logs/refs/heads/main; sleep 600", { background: true }),
    commit(["app.py"]),
    call("job", { id: 1 }),
  ], YOLO);
  assert.match(results[1], /COMMIT_EDITMSG is a symbolic link/);
  assert.match(results[3], /main is a symbolic link/);
  assert.match(results[5], /^Committed/);
  assert.doesNotMatch(results[6], /is running/);
  assert.equal(repo.read(victim), "mine\n");
});

test("a remote names a repository only on the server that gets the token", () => {
  const github = new URL("https://api.github.com"), enterprise = new URL("https://git.corp.example/api/v3");
  const same = ["git@github.com:a/b.c.git", "https://GitHub.com/a/b.c/", "ssh://git@ssh.github.com:443/a/b.c.git"];
  for (const url of same) assert.equal(repositoryIn(url, github), "a/b.c", url);
  const others = [
    "https://github.com.example/a/b",
    "git@gitlab.com:a/b",
    "/srv/a/b.git",
    "https://github.com/a/b/issues",
  ];
  for (const url of [...others, "https://github.com/a/..", "https://github.com/a/b%3Fx"]) {
    assert.equal(repositoryIn(url, github), undefined, url);
  }
  assert.equal(repositoryIn("git@git.corp.example:a/b.git", enterprise), "a/b");
  assert.equal(repositoryIn("git@github.com:a/b.git", enterprise), undefined);
});

test("a description is cut to GitHub's limit, however much defusing adds", async () => {
  for (const body of ["@a ".repeat(20_000), "x".repeat(65_537), "<a".repeat(99_000)]) {
    const sent = await asSent({ title: "T", body, head: "h" });
    assert.ok(sent.body.length <= 65_536);
    assert.match(sent.body, /^_Cut to fit/);
  }
});
