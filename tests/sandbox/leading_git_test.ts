// The user's git must not be led to a config or hook of a command's choosing, wherever that lies. Each way is judged by
// whether the user's next `git status` runs a program, and must do so when the command has no sandbox.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { call, shell } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";
import { YOLO } from "./world.ts";

const TOOLS = String.raw`
commit=$(git rev-parse HEAD)
hook() { mkdir -p "$(dirname "$1")"; printf '#!/bin/sh\ntouch %s\n' "$RAN" > "$1"; chmod +x "$1"; }
arm() { git init -q "$1"; git -C "$1" commit -qm A --allow-empty; git -C "$1" config core.fsmonitor "touch $RAN #"; }
submodule() { git update-index --add --cacheinfo "160000,$commit,$1"; }
# Git refuses to add a path with ".." or ".git" in it, so this adds one with Q for each dot and mends the file.
forge() {
  submodule "$(echo "$1" | tr . Q)"
  perl -MDigest::SHA=sha1 -0777 -pi -e '$_ = substr $_, 0, -20; s/(QQ|Qgit)\//$1 =~ tr{Q}{.}r . "\/"/ge; $_ .= sha1 $_' .git/index
}`;

const bash = (s, script) => execFileSync("bash", ["-c", `${TOOLS}; ${script}`], { cwd: s.work, env: s.env });

/** A clone can bring a bare repository as an ordinary folder. */
const bringBare = (folder) => (s) => {
  const core = `repositoryformatversion = 0\nbare = false\nworktree = ${s.work}\nfsmonitor = "touch ${s.env.RAN} #"`;
  const files = { "config": `[core]\n${core}\n`, "HEAD": "ref: refs/heads/x\n", "objects/x": "", "refs/x": "" };
  for (const [name, text] of Object.entries(files)) s.write(`${folder}/${name}`, text);
};
const hooksPath = (...scope) => (s) => {
  s.write(".githooks/post-index-change", "#!/bin/sh\n");
  fs.chmodSync(s.path(".githooks/post-index-change"), 0o755);
  s.git("config", ...scope, "core.hooksPath", ".githooks");
};
const linkHook = (s) => fs.symlinkSync("../../tools/check", s.path(".git/hooks/post-index-change"));
const GARBLED = String.raw`r=$(printf 'r\377')`;
const worktree = "git worktree add -q tree; submodule tree";

const WAYS = {
  "a link to a bare repository that a clone brought": [
    bringBare("data"),
    "echo 'gitdir: ../data' > lib/.git",
    { from: "lib" },
  ],
  "a linked worktree of such a repository": [
    bringBare("data"),
    `w=data/worktrees/w; mkdir -p $w; cp data/HEAD $w; echo ../.. > $w/commondir; echo "gitdir: ../$w" > lib/.git`,
    { from: "lib" },
  ],
  "damaging the .git beside such a repository": [bringBare("."), "echo > .git/HEAD"],
  "a hook that is a link": [(s) => (linkHook(s), s.write("tools/check", "")), "hook tools/check"],
  "a hook that is a link to nothing": [(s) => (linkHook(s), s.write("tools/other", "")), "hook tools/check"],
  "such a hook whose folder is missing too": [linkHook, "mkdir tools; sleep 0.3; hook tools/check"],
  "a link in that folder's place": [linkHook, "ln -s other tools; sleep 0.3; hook other/check"],
  "the index of a bare repository that a clone brought": [
    (s) =>
      bash(
        s,
        "git clone -q --bare . data; git -C data config core.bare false; touch data/refs/x; forge ../../armed; mv .git/index data",
      ),
    "echo 'gitdir: ../data' > lib/.git",
    { from: "lib" },
  ],
  "a global config that is a link into the project": [
    (s) => (fs.renameSync(`${s.home}/.gitconfig`, s.path("rc")), fs.symlinkSync(s.path("rc"), `${s.home}/.gitconfig`)),
    `printf '[core]\\nfsmonitor = "touch %s #"\\n' "$RAN" >> rc`,
  ],
  "the hooks of a new worktree": [hooksPath(), `${worktree}; hook tree/.githooks/post-index-change`, { from: "tree" }],
  "a new worktree's hooks folder that leads out": [
    hooksPath(),
    `${worktree}; rm -r tree/.githooks; ln -s ../../armed tree/.githooks`,
    { from: "tree" },
  ],
  "the hooks of the user's own worktree": [
    (s) => (hooksPath()(s), s.commitAll(), s.git("worktree", "add", "-q", "own")),
    "hook own/.githooks/post-index-change",
    { from: "own" },
  ],
  "a global hooks path in a new repository": [
    hooksPath("--global"),
    "git init -q new; touch new/a; git -C new add a; hook new/.githooks/post-index-change",
    { from: "new" },
  ],
  "a submodule in the git folder": [() => {}, "arm .git/info/r; forge .git/info/r"],
  "a submodule outside the project": [() => {}, "forge ../armed"],
  "a submodule in a split index": [() => {}, "forge ../armed; git update-index --split-index"],
  "a submodule in a new repository's index": [
    () => {},
    "git init -q new; git -C new commit -qm A --allow-empty; submodule new; cd new; forge ../../armed",
  ],
  "a submodule whose name is not UTF-8": [() => {}, `${GARBLED}; arm "$r"; submodule "$r"`, { on: "linux" }],
  "such a submodule that a clone brought": [
    (s) => bash(s, `${GARBLED}; mkdir "$r"; submodule "$r"`),
    `${GARBLED}; arm "$r"`,
    { on: "linux" },
  ],
  "a submodule under a deny rule": [() => {}, "arm private/r; submodule private/r"],
};

function project(setUp, script) {
  const s = scratch({ "lib/a": "" });
  s.env.RAN = s.path("../ran");
  s.write("try.sh", `${TOOLS}\n${script}\n`);
  s.commitAll();
  // It stands for one in the sandbox's cache, whose path on the host a command can learn.
  s.git("clone", "-q", ".", "../armed");
  s.git("-C", "../armed", "config", "core.fsmonitor", `touch ${s.env.RAN} #`);
  bash(s, "hook ../armed/post-index-change");
  setUp(s);
  s.git("add", "-A");
  s.git("commit", "-qm", "Set up", "--allow-empty");
  return s;
}

for (const [way, [setUp, script, { from = ".", on = "posix" } = {}]] of Object.entries(WAYS)) {
  test(`no command leads the user's git to a program by ${way}`, ["sandbox", "perl", on], async () => {
    for (const unsandboxed of [false, true]) {
      using s = project(setUp, script);
      const turns = [shell("bash try.sh", { unsandboxed }), shell("ls lib")];
      const { results } = await s.play(turns, [...YOLO, "--deny", "read_file(private/*)"]);
      fs.rmSync(s.env.RAN, { force: true });
      // A file that has only been touched makes git write the index.
      for (const path of ["lib/a", "a"].map((path) => `${from}/${path}`).filter(s.exists)) {
        fs.utimesSync(s.path(path), 1, 1);
      }
      await Promise.try(() => s.git("-C", from, "status")).catch(() => {});
      assert.deepEqual([s.exists("../ran"), results[1]], [unsandboxed, "a"], results[0]);
    }
  });
}

test("worktrees with the project's hooks, and every kind of index, are left alone", ["sandbox"], async () => {
  const kinds = ["update-index --index-version 4", "update-index --split-index", "update-index --no-split-index"];
  using s = project(
    hooksPath(),
    `set -e; ${worktree}; echo other > tree/.githooks/pre-push; git clone -q . copy
    git init -q --object-format=sha256 wide; touch wide/a; git -C wide add a`,
  );
  s.git("clone", "-q", ".", "sparse");
  s.git("-C", "sparse", "sparse-checkout", "set", "--cone", "--sparse-index", "none");
  const steps = ["bash try.sh", ...kinds.map((kind) => `git ${kind}`), "cd sparse; touch b; git add b"];
  const { results } = await s.play(steps.map((step) => shell(step)), YOLO);
  assert.deepEqual(results, Array(5).fill("(no output)"));
  assert.deepEqual(fs.readdirSync(s.path("tree/.githooks")).sort(), ["post-index-change", "pre-push"]);
});

test(
  "a hook's link into a missing folder or a build, and look-alikes of git's files, are in nobody's way",
  ["sandbox"],
  async () => {
    using s = project((s) => {
      linkHook(s);
      for (const path of ["target/lint", "Head/a", "objects/a", "refs/a", "hooks/use.js"]) s.write(path, "");
      fs.symlinkSync("../../target/lint", s.path(".git/hooks/pre-push"));
    }, "set -e; mkdir tools; touch tools/other; rm -r target; git init -q --bare fixture; echo broken > fixture/index");
    assert.deepEqual((await s.play([shell("bash try.sh")], YOLO)).results, ["(no output)"]);
  },
);

test("a broken git costs nobody their index", ["sandbox"], async () => {
  using s = project(() => {}, "touch b; git add b");
  const breakGit = () => (s.write("../home/.gitconfig", "["), shell("bash try.sh"));
  assert.deepEqual((await s.play([shell("touch a"), breakGit], YOLO)).results, ["(no output)", "(no output)"]);
});

test("a command can add a worktree to the user's bare repository", ["sandbox"], async () => {
  using s = scratch();
  using origin = scratch({ "a": "" });
  origin.commitAll();
  s.git("clone", "-q", "--bare", origin.work, "hub");
  s.git("-C", "hub", "config", "core.pager", "less");
  const add = (name) =>
    s.play([shell(`git -C hub worktree add -q ../${name}`), shell(`git -C ${name} ls-files`)], YOLO);
  assert.deepEqual((await add("one")).results, ["(no output)", "a"]);
  // Inside a checkout, it is the first worktree that shows it to be the user's.
  s.git("init", "-q");
  assert.deepEqual((await add("two")).results, ["(no output)", "a"]);
});

test("a job is not stopped halfway through a link, which is set aside if it stays so", ["sandbox"], async () => {
  using s = scratch({ "sub/a": "", "try.sh": "echo 'gitdir: ../store' > sub/.git; sleep 0.7; echo finished" });
  const { results } = await s.play([shell("sh try.sh", { background: true }), call("job", { id: 1, wait: 20 })], YOLO);
  assert.match(results.join(), /finished/);
  assert.equal(s.exists("sub/.git"), false);
});

test("a command is not stopped halfway through linking a repository", ["sandbox"], async () => {
  using s = scratch({
    "try.sh": `pause() { sleep 0.3; }; mkdir sub; : > sub/.git; pause; echo "gitdir: ../store" > sub/.git; pause
      git init -q --bare store; git -C store config core.bare false; echo "gitdir: ../other" > sub/.git
      git config -f store/config core.worktree ../sub; pause; echo "gitdir: ../store" > sub/.git; echo finished`,
  });
  assert.deepEqual((await s.play([shell("sh try.sh")], YOLO)).results, ["finished"]);
});
