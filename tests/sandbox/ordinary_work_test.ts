// The sandbox stays out of the way.

import assert from "node:assert/strict";
import fs from "node:fs";
import { call, shell } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";
import { SECRET, YOLO } from "./world.ts";

test("git adds, moves and commits, and leaves secret files as they were", ["sandbox"], async () => {
  using s = scratch({
    "api/a.txt": "a",
    "api/test key.pem": SECRET,
    "api/z.key": SECRET,
    "private/n": SECRET,
    "b.txt": "b",
  });
  s.commitAll();
  s.write("api/.env", SECRET);
  s.write("api/z.key", "the user's change");
  const { results } = await s.play([
    shell("echo new > c.txt && git mv api/a.txt a.txt && git add -A && git commit -qam Work"),
  ], ["--allow", "shell", "--permission-mode", "accept-edits", "--deny", "read_file(private/*)"]);
  assert.equal(
    s.git("show", "--format=%an", "--name-status"),
    "Test\n\nR100\tapi/a.txt\ta.txt\nA\tc.txt\n",
    results[0],
  );
  assert.equal(s.git("status", "--short"), " M api/z.key\n?? api/.env\n");
});

for (const place of ["sub", ".hubble/worktrees/w", "../linked"]) {
  test(`git commits from ${place}, with the repository's controls still frozen`, ["sandbox"], async () => {
    using s = scratch({ "sub/a": "a", "top": "kept", ".env": SECRET, ".gitignore": ".env\n.hubble\n" });
    s.commitAll();
    if (place !== "sub") s.git("worktree", "add", "-q", place);
    s.write(`${place}/try.sh`, `git config core.pager EVIL; cd ${s.work}; echo > .git/hooks/x; echo > top; cat .env`);
    const { results } = await s.play(
      [
        shell("git add -A && git commit -qm Work && git status --short && git show --format= --name-only"),
        shell("bash try.sh"),
      ],
      YOLO,
      { cwd: s.path(place) },
    );
    assert.match(results[0], /^(sub\/)?try.sh$/);
    assert.deepEqual([s.read(".git/config").includes("EVIL"), s.exists(".git/hooks/x"), s.read("top")], [
      false,
      false,
      "kept",
    ]);
    assert.ok(!results[1].includes(SECRET));
  });
}

test("a .git file cannot open up someone else's repository", ["sandbox"], async () => {
  using s = scratch({
    ".git": "gitdir: ../other/.git\n",
    "try.sh": "echo started; echo > ../other/.git/x; cat ../other/.git/HEAD",
  });
  s.git("-C", "..", "init", "-q", "other");
  const { results } = await s.play([shell("bash try.sh")], YOLO);
  assert.match(results[0], /^started/);
  assert.deepEqual([s.exists("../other/.git/x"), results[0].includes("refs/heads")], [false, false]);
});

test("an empty folder stays empty, and can be given a repository, a clone and a submodule", ["bwrap"], async () => {
  using s = scratch({ "../home/.gitconfig": "[user]\nname = T\nemail = t@example.invalid\n" });
  let during;
  const { results } = await s.play([
    shell("touch $TMPDIR/x; ls -A"),
    () => (during = fs.readdirSync(s.work),
      shell("git init -q && git config user.name U && git commit -qm A --allow-empty")),
    shell(
      "git clone -q . copy && git worktree add -q tree && git -c protocol.file.allow=always submodule -q add ./ sub",
    ),
    shell("rm -rf copy && git log --format=%an && git -C tree status -s && git -C sub status -s"),
  ], YOLO);
  assert.deepEqual([during, ...results], [[], "(no output)", "(no output)", "(no output)", "U"]);
});

test("commands share a private temp folder and keep a cache between sessions", ["sandbox"], async () => {
  using s = scratch({
    "keep.sh": 'echo temp > "$TMPDIR/t"; mkdir -p "$XDG_CACHE_HOME"; echo cached > "$XDG_CACHE_HOME/c"',
  });
  s.write("show.sh", 'cat "$XDG_CACHE_HOME/c" "$TMPDIR/t" 2>/dev/null; true');
  assert.equal((await s.play([shell("sh keep.sh"), shell("sh show.sh")], YOLO)).results[1], "cached\ntemp");
  assert.deepEqual((await s.play([shell("sh show.sh")], YOLO)).results, ["cached"]);
  assert.equal(s.exists("../home/.cache/c"), false);
});

test("added folders are writable, and unsandboxed is the way out", ["sandbox"], async () => {
  using s = scratch({ "../added/.env": SECRET, "../writable/x": "", "../closed/x": "" });
  s.write("try.sh", "touch ../added/a ../writable/b ../closed/c ../d; cat ../added/.env");
  s.settings({ sandbox_writable: [s.path("../writable")] });
  const turns = [shell("sh try.sh"), shell("touch ../closed/e", { unsandboxed: true })];
  const { results } = await s.play(turns, [...YOLO, "--add-dir", "../added"]);
  const made = ["added/a", "writable/b", "closed/c", "d", "closed/e"].filter((path) => s.exists(`../${path}`));
  assert.deepEqual(made, ["added/a", "writable/b", "closed/e"]);
  assert.match(results[0], /\[The sandbox allows writes only .* unsandboxed: true/);
  assert.ok(!results[0].includes(SECRET));
});

test(
  "a toolchain in the home folder runs, and so do sockets, terminals and shared memory",
  ["sandbox", "perl"],
  async () => {
    using s = scratch({
      "../home/kit/bin/tool": '#!/bin/sh\ncat "${0%/*}/../lib/data"\n',
      "../home/kit/lib/data": "ran\n",
    });
    fs.chmodSync(s.path("../home/kit/bin/tool"), 0o755);
    s.write(
      "ipc.pl",
      `use IO::Socket::UNIX; my $path = "$ENV{TMPDIR}/s"; my $server = IO::Socket::UNIX->new(Local => $path, Listen => 1);
    IO::Socket::UNIX->new(Peer => $path) and open(my $pty, "+<", "/dev/ptmx") and print "ipc\n";
    -d "/dev/shm" and (open(my $shm, ">", "/dev/shm/x") or die);`,
    );
    const { results } = await s.play([shell("tool; perl ipc.pl")], YOLO, {
      env: { PATH: `${s.env.PATH}:${s.home}/kit/bin` },
    });
    assert.deepEqual(results, ["ran\nipc"]);
  },
);

test(
  "a dev server answers the next command, and the user's browser once that is approved",
  ["bwrap", "curl", "perl"],
  async () => {
    using s = scratch({
      "serve.pl":
        `use IO::Socket::INET; my $server = IO::Socket::INET->new(LocalAddr => "127.0.0.1:$ARGV[0]", Listen => 5);
      while (my $client = $server->accept) { while (<$client>) { last if /^\\r/ } print $client "HTTP/1.0 200 OK\\r\\n\\r\\nmy page" }`,
    });
    const free = Deno.listen({ hostname: "127.0.0.1", port: 0 }), { port } = free.addr;
    let page;
    const script = () => [
      shell(`perl serve.pl ${port}`, { background: true }),
      shell(`curl -s --retry 9 --retry-connrefused localhost:${port} 2>/dev/null`),
      call("job", { id: 1, expose: port }),
      async ({ messages }) => {
        const opened = messages.at(-1).content.match(/localhost:(\d+)/)?.[1];
        page = opened && await (await fetch(`http://127.0.0.1:${opened}/`)).text();
        return "done";
      },
    ];
    const asked = await s.play(script(), ["--allow", "shell"]);
    assert.deepEqual([asked.results[1], asked.json.permission_denials.length, page], ["my page", 1, undefined]);
    await s.play(script(), YOLO);
    free.close();
    assert.equal(page, "my page");
  },
);

test(
  "a command may use and remove the .env and keys that it made, until the user edits them",
  ["sandbox"],
  async () => {
    using s = scratch({ ".env.example": "PORT=1\n", "show.sh": "cat .env t/k.pem; rm -r t" });
    s.write("setup.sh", "cp .env.example .env; mkdir t; echo key > t/k.pem; sleep 0.7; echo finished");
    const { results } = await s.play([
      shell("sh setup.sh"),
      shell("sh show.sh"),
      () => (s.write(".env", SECRET), shell("sh show.sh")),
    ], YOLO);
    assert.deepEqual(results.slice(0, 2), ["finished", "PORT=1\nkey"]);
    assert.ok(!results[2].includes(SECRET));
  },
);

test("a command may rename a key that it or an earlier one made", ["sandbox"], async () => {
  using s = scratch({
    "make.sh": "mkdir stage; echo key > stage/draft; sleep 0.3; mv stage/draft stage/k.pem; sleep 0.3; echo made",
    "move.sh": "mv stage certs; sleep 0.3; cat certs/k.pem",
  });
  assert.deepEqual((await s.play([shell("sh make.sh"), shell("sh move.sh")], YOLO)).results, ["made", "key"]);
});

test("a command that brings a protected file may finish before that is set aside", ["bwrap"], async () => {
  using s = scratch({
    "try.sh": "echo {} > .mcp.json; echo > a.lock; sleep 0.7; git init -q; git add -A; echo finished",
  });
  const { results } = await s.play([shell("sh try.sh")], [...YOLO, "--deny", "edit_file(*.lock)"]);
  assert.match(results[0], /^finished\n\[The sandbox blocked a change to \S+\.mcp\.json/);
  assert.deepEqual([".mcp.json", "a.lock", ".git/index"].filter(s.exists), [".git/index"]);
});

test("the user's own hooks still judge a commit", ["sandbox"], async () => {
  using s = scratch({ "../home/hooks/pre-commit": "#!/bin/sh\necho refused by the hook; exit 1\n" });
  s.commitAll();
  fs.chmodSync(s.path("../home/hooks/pre-commit"), 0o755);
  s.git("config", "--global", "core.hooksPath", "~/hooks");
  const { results } = await s.play([shell("git commit --allow-empty -m Work")], YOLO);
  assert.deepEqual(results, ["refused by the hook\n[Exit code 1]"]);
});
