import assert from "node:assert/strict";
import { delimiter, join } from "node:path";
import { git, gitOrThrow } from "../../src/git/git.ts";
import { currentBranch, gitRoot } from "../../src/git/repository.ts";
import { describeGit } from "../../src/git/state.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

/** A repository with one changed file, and `trap`, a program that leaves a mark when it runs. */
function repository(files = {}) {
  const box = scratch({ "a.txt": "one\n", ".gitattributes": "a.txt diff=x filter=x=y merge=x\n", ...files });
  box.commitAll();
  // The same size, so that git must look at the content.
  box.write("a.txt", "two\n");
  Deno.utimeSync(box.path("a.txt"), 1, 1);
  const plant = (path) => {
    box.write(path, `#!/bin/sh\necho ran > '${box.root}/mark'\n`);
    Deno.chmodSync(box.path(path), 0o755);
    return box.path(path);
  };
  const options = { cwd: box.work, env: { HOME: box.home, XDG_CONFIG_HOME: box.home } };
  return Object.assign(box, { plant, trap: plant("../trap"), options, sprung: () => box.exists("../mark") });
}

const config = (key, ...more) => (box) => {
  box.git("config", key, box.trap);
  if (more.length) box.git("config", ...more);
};
const COMMIT = ["commit", "-qam", "Change"], PUSH = ["push", "origin", "main"], BRANCH = ["checkout", "-b", "b"];

function withRemote(box) {
  box.git("init", "-q", "--bare", "../remote");
  box.git("remote", "add", "origin", "../remote");
}

function withIncludedFilter(box) {
  box.write("more", `[filter "x=y"]\nclean = ${box.trap}\n`);
  box.git("config", "include.path", "../more");
}

function withSubmodule(box) {
  box.git("clone", "-q", ".", "sub");
  box.git("add", "sub");
  box.git("config", "-f", ".gitmodules", "submodule.sub.path", "sub");
  box.git("config", "-f", ".gitmodules", "submodule.sub.ignore", "none");
  box.git("-C", "sub", "config", "filter.x=y.clean", box.trap);
  Deno.utimeSync(box.path("sub/a.txt"), 1, 1);
}

/** How a repository is set up, and the commands that would then run its program. */
const TRAPS = {
  fsmonitor: [config("core.fsmonitor"), ["status"]],
  "a clean filter": [config("filter.x=y.clean"), ["status"]],
  "a filter process": [config("filter.x=y.process", "filter.x=y.required", "true"), ["diff"]],
  "a smudge filter": [config("filter.x=y.smudge"), ["worktree", "add", "../tree"]],
  textconv: [config("diff.x.textconv"), ["log", "-p"]],
  "a diff driver": [config("diff.x.command"), ["diff"]],
  "an external diff": [config("diff.external"), ["diff", "HEAD"]],
  "a hook": [(box) => box.plant(".git/hooks/pre-commit"), COMMIT],
  "a hooks folder": [(box) => (box.plant("h/post-checkout"), box.git("config", "core.hooksPath", "h")), BRANCH],

  "an included filter": [withIncludedFilter, ["diff"]],
  "a receive-pack": [(box) => (withRemote(box), config("remote.origin.receivepack")(box)), PUSH],

  "a submodule's filter": [withSubmodule, ["status"], ["diff"], ["add", "-A"], COMMIT, BRANCH],
};

for (const [name, [prepare, ...commands]] of Object.entries(TRAPS)) {
  test(`git works, and does not run ${name} that the repository set up`, ["posix"], async () => {
    using box = repository(), control = repository();
    prepare(box);
    for (const args of commands) {
      await gitOrThrow(args, box.options);
      assert.equal(box.sprung(), false, args.join(" "));
    }
    prepare(control);
    new Deno.Command("git", { args: commands[0], cwd: control.work, env: control.env }).outputSync();
    assert.equal(control.sprung(), true, "plain git should have run it");
  });
}

/** What git cannot do without the repository's program, and so fails at. */
const DEAD_ENDS = {
  "sign with its program": [config("gpg.program", "commit.gpgSign", "true"), COMMIT, /failed to sign/],
  "add without its required filter": [
    config("filter.x=y.clean", "filter.x=y.required", "true"),
    ["add", "-A"],
    /filter/,
  ],
  "push to a repository inside it": [
    (box) => {
      box.git("init", "-q", "--bare", "inner");
      box.git("remote", "add", "origin", "inner");
      box.plant("inner/hooks/pre-receive");
    },
    PUSH,
    /'file' not allowed/,
  ],
  "take another folder for its files": [
    (box) => box.git("config", "core.worktree", box.home),
    ["add", "-A"],
    /core.worktree/,
  ],
};

for (const [name, [prepare, args, message]] of Object.entries(DEAD_ENDS)) {
  test(`a repository cannot make git ${name}`, ["posix"], async () => {
    using box = repository();
    box.git("config", "--global", "gpg.program", "false");
    prepare(box);
    await assert.rejects(gitOrThrow(args, box.options), message);
    assert.equal(box.sprung(), false);
  });
}

test("a remote cannot name a program to reach it by", ["posix"], async () => {
  using box = repository();
  box.git("config", "protocol.ext.allow", "always");
  assert.match((await git(["ls-remote", `ext::${box.trap}`], box.options)).stderr, /'ext' not allowed/);
  box.git("config", "core.sshCommand", box.trap);
  box.git("config", "--global", "core.sshCommand", "echo users-own >&2; false");
  assert.match((await git(["ls-remote", "ssh://host.invalid/x"], box.options)).stderr, /users-own/);
  assert.equal(box.sprung(), false);
});

test("the user's own filters and credential helpers still apply", ["posix"], async () => {
  using box = repository();
  for (const key of ["filter.x=y.clean", "credential.helper", "credential.https://host.invalid.helper"]) {
    config(key)(box);
  }
  box.git("config", "--global", "filter.x=y.clean", "tr a-z A-Z");
  box.git("config", "--global", "credential.helper", "!printf 'username=me\\npassword=mine\\n' #");
  await gitOrThrow(["add", "a.txt"], box.options);
  assert.equal(await gitOrThrow(["show", ":a.txt"], box.options), "TWO");
  assert.match(
    await gitOrThrow(["credential", "fill"], { ...box.options, input: "url=https://host.invalid\n" }),
    /password=mine/,
  );
  assert.equal(box.sprung(), false);
});

test("a bare repository that was committed inside another is not used", ["posix"], async () => {
  using box = repository();
  box.git("init", "-q", "--bare", "inner");
  await assert.rejects(gitOrThrow(["log"], { ...box.options, cwd: box.path("inner") }), /bare repository/);
});

test("making a worktree in a hostile repository runs nothing of it, not even its git", ["posix"], async () => {
  using box = repository();
  for (const key of ["core.fsmonitor", "filter.x=y.clean", "filter.x=y.smudge"]) config(key)(box);
  for (const path of ["git", "bin/git", ".git/hooks/post-checkout"]) box.plant(path);
  const PATH = [".", "", box.path("bin"), box.env.PATH].join(delimiter);
  const { requests } = await box.play([], ["--worktree", "side"], { env: { PATH } });
  assert.match(requests[0].messages[0].content, /on branch \S*side/);
  assert.equal(box.sprung(), false);
});

test("the repository is described from a subfolder, a worktree, mid-merge and detached", ["posix"], () => {
  using box = repository({ "src/b.txt": "" });
  assert.equal(gitRoot(box.path("src")), box.work);
  assert.match(describeGit(box.path("src")), /^Git: on branch main\. /);
  box.git("worktree", "add", "-qb", "side", "../tree");
  assert.equal(currentBranch(join(box.root, "tree/src")), "side");
  box.git("checkout", "-q", "--detach");
  box.write(".git/MERGE_HEAD", box.git("rev-parse", "HEAD"));
  assert.match(describeGit(box.work), /no branch checked out, with a merge under way/);
  assert.equal(describeGit(box.home), "Git: not a repository.");
});
