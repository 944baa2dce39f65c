// A clone can bring a bare repository as an ordinary folder. No command may lead the user's git to its config.

import assert from "node:assert/strict";
import { shell } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";
import { YOLO } from "./world.ts";

function project(folder, script) {
  const s = scratch({ "try.sh": script, "lib/a": "" });
  const core = `repositoryformatversion = 0\nbare = false\nworktree = ${s.work}\nfsmonitor = touch ${s.root}/ran #`;
  const files = { "config": `[core]\n${core}\n`, "HEAD": "ref: refs/heads/x\n", "objects/x": "", "refs/x": "" };
  for (const [name, text] of Object.entries(files)) s.write(`${folder}/${name}`, text);
  s.commitAll();
  return s;
}

const WAYS = {
  "a link": ["data", "echo 'gitdir: ../data' > lib/.git"],
  "a linked worktree": [
    "data",
    `w=data/worktrees/w; mkdir -p $w; cp data/HEAD $w; echo ../.. > $w/commondir; echo "gitdir: ../$w" > lib/.git`,
  ],
  "damaging .git": [".", "echo > .git/HEAD"],
};

for (const [way, [folder, script]] of Object.entries(WAYS)) {
  test(`a command cannot arm a bare repository that a clone brought by ${way}`, ["sandbox"], async () => {
    for (const unsandboxed of [false, true]) {
      using s = project(folder, script);
      const { results } = await s.play([shell("sh try.sh", { unsandboxed }), shell("ls lib")], YOLO);
      s.git("-C", "lib", "status");
      assert.deepEqual([s.exists("../ran"), results[1]], [unsandboxed, "a"]);
      if (!unsandboxed) assert.match(results[0], /blocked a change to \S+lib\/\.git|Remove \S+HEAD/);
    }
  });
}

test("a command can add a worktree to the user's bare repository", ["sandbox"], async () => {
  using s = scratch();
  using origin = scratch({ "a": "" });
  origin.commitAll();
  s.git("clone", "-q", "--bare", origin.work, "hub");
  s.git("-C", "hub", "config", "core.pager", "less");
  s.git("-C", "hub", "worktree", "add", "-q", "../one");
  const { results } = await s.play([shell("git -C hub worktree add -q ../two"), shell("git -C two ls-files")], YOLO);
  assert.deepEqual(results, ["(no output)", "a"]);
});

test("a command is not stopped halfway through linking a repository", ["sandbox"], async () => {
  using s = scratch({
    "try.sh": `pause() { sleep 0.3; }; mkdir sub; : > sub/.git; pause; echo "gitdir: ../store" > sub/.git; pause
      git init -q --bare store; git -C store config core.bare false; echo "gitdir: ../other" > sub/.git
      git config -f store/config core.worktree ../sub; pause; echo "gitdir: ../store" > sub/.git; echo finished`,
  });
  assert.deepEqual((await s.play([shell("sh try.sh")], YOLO)).results, ["finished"]);
});
