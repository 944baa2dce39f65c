import assert from "node:assert/strict";
import { openWorktree, removeWorktree } from "../../src/git/worktrees.ts";
import { call, shell } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

const write = (path) => call("write_file", { path, content: "x" });

test("-w moves the tools and the sandbox to a worktree that git status does not see", ["sandbox"], async () => {
  using s = scratch({ "a.txt": "a" });
  s.commitAll();
  const script = [
    write("b.txt"),
    write(s.path("tool.txt")),
    shell(`touch ${s.path("command.txt")}; git add -A && git commit -m Work`),
  ];
  const { results } = await s.play(script, ["-w", "try", "--yolo"]);
  assert.equal(s.git("status", "--porcelain"), "");
  assert.equal(s.git("diff", "--name-only", "main", "hubble/try"), "b.txt\n", results[2]);
  await s.play([write("c.txt")], ["-c", "--yolo"]);
  assert.ok(s.exists(".hubble/worktrees/try/c.txt"), "a resumed session stays in its worktree");
});

test("-w says what is wrong with a name or a folder", async () => {
  using s = scratch();
  assert.match((await s.play([], ["-w", "a"])).stderr, /need a git repository/);
  s.commitAll();
  for (const name of ["../out", "a/b", "a.lock"]) {
    assert.match((await s.play([], ["-w", name])).stderr, /cannot name a worktree/);
  }
});

test("removing a worktree loses uncommitted or unmerged work only with force", async () => {
  using s = scratch();
  s.commitAll();
  const { folder } = await openWorktree(s.work, "try");
  s.write(`${folder}/new.txt`, "new");
  await assert.rejects(removeWorktree(s.work, "try", {}), /uncommitted/);
  s.git("-C", folder, "add", "-A");
  s.git("-C", folder, "commit", "-qm", "Work");
  await assert.rejects(removeWorktree(s.work, "try", { deleteBranch: true }), /not merged/);
  await removeWorktree(s.work, "try", {});
  await openWorktree(s.work, "try");
  assert.equal(s.read(`${folder}/new.txt`), "new");
  await removeWorktree(s.work, "try", { force: true, deleteBranch: true });
  assert.deepEqual([s.exists(folder), s.git("branch", "--list", "hubble/*")], [false, ""]);
});
