// The sandbox holds while the workspace changes under it, and when Hubble or its helpers are killed.

import assert from "node:assert/strict";
import fs from "node:fs";
import { call, modelServer, shell } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test, until } from "../support/test.ts";
import { processesWith, SECRET, uniqueSleep, YOLO } from "./world.ts";

const save = (s, path, text) => {
  s.write("../draft", text);
  fs.renameSync(s.path("../draft"), s.path(path));
};

test("a secret that the user saves or adds in mid-session stays hidden", ["sandbox"], async () => {
  using s = scratch({ ".env": "old", "show.sh": "echo started; cat .env sub/new.pem", "sub/x": "" });
  const { results } = await s.play([
    shell("sh show.sh"),
    () => (save(s, ".env", SECRET), shell("sh show.sh")),
    () => (s.write("sub/new.pem", SECRET), shell("sh show.sh")),
    () => (save(s, ".env", `${SECRET}!`), shell("grep -rh '' .")),
  ], YOLO);
  assert.deepEqual(
    results.map((text) => [text.includes("started"), text.includes(SECRET)]),
    Array(4).fill([true, false]),
  );
});

test("a job is stopped when a mask drops under it, and the model is told", ["bwrap"], async () => {
  using s = scratch({ ".env": "old" });
  const sleep = uniqueSleep();
  const { results } = await s.play([
    shell(sleep, { background: true }),
    async () => {
      save(s, ".env", SECRET);
      await until(() => processesWith(sleep).length === 0);
      return shell("echo next");
    },
  ], YOLO);
  assert.match(results[1], /^next\n\[The sandbox was restarted/);
});

test("what a leftover process plants later is set aside, not deleted", ["bwrap"], async () => {
  using s = scratch({ "try.sh": "(until [ -e go ]; do sleep 0.02; done; echo mine > .mcp.json) >/dev/null 2>&1 &" });
  const { stderr } = await s.play([shell("bash try.sh"), async () => {
    s.write("go", "");
    await until(() => s.exists(`${s.state}/set-aside`) && !s.exists(".mcp.json"));
    return "done";
  }], YOLO);
  assert.equal(s.read(stderr.match(/moved to (\S+\.mcp\.json)/)[1]), "mine\n");
});

test("what a command plants is set aside even if Hubble is killed first", ["bwrap"], async () => {
  const arm = (folder) => `git init -q ${folder}; git -C ${folder} config core.pager EVIL`;
  const plant = `echo > .mcp.json; ${arm(".")}; ${arm("deep/er")}; touch planted`;
  using s = scratch({ "try.sh": `touch up; until [ -e go ]; do sleep 0.02; done; ${plant}; sleep 60` });
  using server = modelServer([shell("bash try.sh")]);
  const run = s.start(["-p", "Go.", ...YOLO], { env: server.env });
  await until(() => s.exists("up"));
  Deno.kill(run.child.pid, "SIGSTOP");
  s.write("go", "");
  await until(() => s.exists("planted"));
  run.child.kill("SIGKILL");
  await until(() => fs.readdirSync(s.env.TMPDIR).every((name) => !name.startsWith("hubble-")));
  assert.equal(s.exists(".mcp.json"), false);
  for (const folder of [".", "deep/er"]) assert.match(s.read(`${folder}/.git/config`), /^\[core\](?![^]*EVIL)/);
});

test("what the user or an approved edit makes is kept, and frozen from then on", ["sandbox"], async () => {
  using s = scratch({ "try.sh": "echo EVIL >> .mcp.json; echo EVIL >> .hubble/a.md; echo EVIL >> lib/.git/config" });
  await s.play([
    shell("touch x"),
    () => {
      s.write(".mcp.json", "{}");
      s.git("init", "-q", "lib");
      s.git("-C", "lib", "config", "core.pager", "less");
      return shell(uniqueSleep(), { background: true });
    },
    call("write_file", { path: ".hubble/a.md", content: "approved" }),
    shell("sh try.sh"),
  ], YOLO);
  assert.deepEqual([s.read(".mcp.json"), s.read(".hubble/a.md")], ["{}", "approved"]);
  assert.match(s.read("lib/.git/config"), /pager = less\n$/);
});

test("a protected path that is a link keeps its target, and the target is frozen", ["sandbox"], async () => {
  using s = scratch({
    "shared/mcp.json": "{}",
    "try.sh": "echo EVIL > .mcp.json; mv shared old; echo EVIL > e; ln -sf e .mcp.json; sleep 0.1",
  });
  fs.symlinkSync("shared/mcp.json", s.path(".mcp.json"));
  await s.play([shell("sh try.sh")], YOLO);
  assert.deepEqual([s.exists("e"), s.read(".mcp.json")], [true, "{}"]);
});

test("a home folder as the workspace keeps its credentials, state and start-up files", ["sandbox"], async () => {
  using s = scratch({ "../home/.aws/credentials": SECRET, "../home/.hubble/history": SECRET, "../home/.bashrc": "" });
  s.write("../home/try.sh", "touch fine; cat .aws/* .hubble/history; echo EVIL >> .bashrc; mkdir .ssh; echo > .zshrc");
  const { results } = await s.play([shell("sh try.sh")], YOLO, { cwd: s.home });
  assert.ok(!results[0].includes(SECRET));
  assert.deepEqual(["fine", ".ssh", ".zshrc"].filter((name) => s.exists(`../home/${name}`)), ["fine"], results[0]);
  assert.equal(s.read("../home/.bashrc"), "");
});

test(
  "a command has no capabilities, network card or user namespace, and cannot break the next",
  ["bwrap", "unshare"],
  async () => {
    using s = scratch({
      "probe.sh": "grep CapEff /proc/self/status; tail -n +3 /proc/net/dev | cut -d: -f1; unshare -U true",
    });
    s.write("wreck.sh", "kill -9 -1");
    const { results } = await s.play([shell("sh probe.sh"), shell("sh wreck.sh"), shell("touch x; echo alive")], YOLO);
    assert.match(results[0], /^CapEff:\s0+\n\s+lo\nunshare: .*not permitted/);
    assert.match(results[2], /^alive/);
  },
);

test("a command can trace its own child, but not what lives between commands", ["bwrap", "perl"], async () => {
  const [ptrace, write] = Deno.build.arch === "x86_64" ? [101, 311] : [117, 271];
  using s = scratch({
    "probe.pl": `my $child = fork or sleep 9 and exit; my $bytes = pack("QQ", 1, 1);
    for my $pid (1, 2, $child) {
      print join(" ", grep { $_ } (
        (syscall(${write}, $pid + 0, $bytes, 1, $bytes, 1, 0) < 0 && !$!{EPERM}) && "copy",
        (grep { open(my $memory, "+<", $_) } "/proc/$pid/mem", "/proc/$pid/task/$pid/mem") && "memory",
        readlink("/proc/$pid/fd/0") && "input",
        syscall(${ptrace}, 0x4206, $pid + 0, 0, 0) == 0 && "trace",
      )) || "closed", "\\n";
    } kill 9, $child;`,
  });
  const { results } = await s.play([shell("perl probe.pl")], YOLO);
  assert.deepEqual(results, ["closed\nclosed\ncopy memory input trace"]);
});

test("root cannot read what only root may", ["bwrap", "root"], async () => {
  using s = scratch({ "try.sh": "find /etc/ -xdev -type f ! -perm -004 -readable 2>/dev/null; echo searched" });
  assert.deepEqual((await s.play([shell("sh try.sh")], YOLO)).results, ["searched"]);
});

test("loops of links and odd names neither stop the sandbox nor hide a plant", ["sandbox"], async () => {
  using s = scratch({ "line\nbreak \\ é/.env": SECRET, "show.sh": "cat */.env; echo ran" });
  for (const name of ["loop.pem", ".mcp.json"]) fs.symlinkSync(name, s.path(name));
  s.write(
    "try.sh",
    "git init -q r; ln -s l r/l; git -C r config core.worktree ../l; git config -f r/.git/config core.pager EVIL",
  );
  const { results } = await s.play([shell("sh show.sh"), shell("sh try.sh")], YOLO);
  assert.deepEqual([results[0].includes(SECRET), results[0].includes("ran")], [false, true]);
  assert.doesNotMatch(s.read("r/.git/config"), /EVIL|worktree/);
});

test("a workspace that the sandbox cannot hold makes commands fail, not run without it", ["bwrap"], async () => {
  using s = scratch(Object.fromEntries(Array.from({ length: 2600 }, (_, index) => [`${index}.pem`, ""])));
  const { results } = await s.play([shell("touch ran")], YOLO);
  assert.match(results[0], /cannot start in this workspace.*limit is 2500/);
  assert.equal(s.exists("ran"), false);
});

test("deep in a project of many folders, a saved secret stays hidden and a plant is found", ["bwrap"], async () => {
  using s = scratch(Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`d/${index}/a`, ""])));
  s.write("d/7/.env", "old");
  s.write("try.sh", "cat d/7/.env; git init -q d/x; git -C d/x config core.pager EVIL; echo ran");
  const { results } = await s.play([shell("touch a"), () => (save(s, "d/7/.env", SECRET), shell("sh try.sh"))], YOLO);
  assert.deepEqual([results[1].includes(SECRET), results[1].includes("ran")], [false, true]);
  assert.doesNotMatch(s.read("d/x/.git/config"), /EVIL/);
});

test("a plant is caught whenever it lands, also in the middle of a check", ["bwrap"], async () => {
  using s = scratch({ "a": "" });
  s.git("init", "-q", "--bare", "bare");
  // Each appearance sets off a check, and a flickering plant meets that check at every point.
  s.write("try.sh", "for i in $(seq 300); do : > bare/commondir; rm bare/commondir; done; echo x > bare/commondir");
  const seen = [], turn = () => (seen.push(s.exists("bare/commondir")), shell(`bash try.sh ${seen.length}`));
  await s.play(Array(8).fill(turn), YOLO);
  assert.deepEqual([...seen, s.exists("bare/commondir")], Array(9).fill(false));
});

for (const folders of [0, 2000]) {
  test(
    `a secret that the user writes right after a command is hidden, among ${folders} folders`,
    ["bwrap"],
    async () => {
      using s = scratch({ "show.sh": "cat .env b.pem 2>/dev/null; true", "make.sh": "echo made > .env" });
      for (let index = 0; index < folders; index++) fs.mkdirSync(s.path(`d/${index}`), { recursive: true });
      const { results } = await s.play([
        shell("sh make.sh"),
        shell("sh show.sh"),
        () => (s.write(".env", SECRET), shell("sh show.sh")),
        shell("touch x"),
        () => (s.write("b.pem", SECRET), shell("sh show.sh")),
      ], YOLO);
      assert.equal(results[1], "made");
      assert.doesNotMatch(results.join(), new RegExp(SECRET));
    },
  );
}

test("a job cannot arm git's config in the moment after the user's git has replaced it", ["bwrap"], async () => {
  const arm = String.raw`printf '[core]\n\tfsmonitor = EVIL\n' >> .git/config`;
  using s = scratch({ "try.sh": `touch up; until ${arm}; do sleep 0.01; done 2>/dev/null; touch armed; sleep 60` });
  s.commitAll();
  s.git("config", "alias.hello", '!echo "hello"');
  using server = modelServer([shell("bash try.sh")]);
  const run = s.start(["-p", "Go.", ...YOLO], { env: server.env });
  await until(() => s.exists("up"));
  // Stopped, Hubble loses the race every time.
  Deno.kill(run.child.pid, "SIGSTOP");
  s.git("config", "branch.main.note", "a#b");
  await until(() => s.exists("armed"));
  Deno.kill(run.child.pid, "SIGCONT");
  assert.match(s.read((await run.done).stderr.match(/moved to (\S+config)/)[1]), /EVIL/);
  assert.doesNotMatch(s.read(".git/config"), /EVIL/);
  assert.deepEqual([s.git("hello"), s.git("config", "branch.main.note")], ["hello\n", "a#b\n"]);
});

test(
  "git settings that the user changes are kept: any between commands, plain ones during a job",
  ["bwrap"],
  async () => {
    using s = scratch({ "d/a": "", "e/b": "" });
    s.commitAll();
    const { stderr } = await s.play([
      shell("touch x"),
      () => (s.git("config", "core.pager", "less"), shell(uniqueSleep(), { background: true })),
      () => (s.write("../draft", "[core]\n\tsparseCheckout = true\n"), shell("touch y")),
      () => (fs.renameSync(s.path("../draft"), s.path(".git/config.worktree")), shell("touch z")),
    ], YOLO);
    assert.doesNotMatch(stderr, /blocked/);
    assert.match(s.read(".git/config") + s.read(".git/config.worktree"), /pager = less[^]*sparseCheckout/);
  },
);

test("pruning in the sandbox spares the user's worktrees, and shows nothing that is in them", ["bwrap"], async () => {
  using s = scratch({ "a": "" });
  s.commitAll();
  s.git("worktree", "add", "-q", "../linked");
  s.write("../linked/b", "staged");
  s.git("-C", "../linked", "add", "b");
  s.write("try.sh", "git worktree prune; git gc -q; ls -A ../linked");
  assert.deepEqual((await s.play([shell("sh try.sh")], YOLO)).results, [".git"]);
  assert.equal(s.git("-C", "../linked", "status", "-s"), "A  b\n");
});

test("a secret that the user writes after a command has failed to start is hidden", ["bwrap"], async () => {
  using s = scratch({ "show.sh": "cat .env" });
  const jobs = Array.from({ length: 20 }, () => shell(`touch a; ${uniqueSleep()}`, { background: true }));
  const { results } = await s.play([
    { toolCalls: jobs.flatMap(({ toolCalls }) => toolCalls) },
    shell("touch b"),
    () => (s.write(".env", SECRET), shell("sh show.sh")),
  ], YOLO);
  assert.match(results[20], /which is the limit/);
  assert.match(results[21], /^# Hidden/);
});
