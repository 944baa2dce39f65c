// How a command runs, in the sandbox and without one.

import assert from "node:assert/strict";
import fs from "node:fs";
import { processesWith, uniqueSleep, YOLO } from "../sandbox/world.ts";
import { call, modelServer, shell } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test, until } from "../support/test.ts";

for (const [where, kind, need] of [["sandboxed", "native", "sandbox"], ["on the host", "off", "posix"]]) {
  const here = (files?) => {
    const s = scratch(files);
    s.settings({ shell_sandbox: kind });
    return s;
  };

  test(`${where}: output, order, status and folder`, [need], async () => {
    using s = here({ "bin/mine": "#!/bin/sh\necho from my PATH\n", "../home/.bash_profile": "echo login" });
    fs.chmodSync(s.path("bin/mine"), 0o755);
    const cases = [
      ["echo 1; echo 2 >&2; echo 3; exit 7", "1\n2\n3\n[Exit code 7]"],
      ["true", "(no output)"],
      ["cd /; export LEFT=over", "(no output)"],
      ['pwd; echo "[$LEFT]"', `${s.work}\n[]`],
      ["mine; echo $MY_SETTING $HUBBLE_AGENT", "from my PATH\nkept 1"],
      ['echo "[$HUBBLE_API_KEY$INNOCENT$MY_TOKEN]"', "[]"],
      [
        "read -r line; echo $?; cat; [ -t 0 -o -t 1 ] || (: </dev/tty) 2>/dev/null || echo no terminal",
        "1\nno terminal",
      ],
      ["echo $PAGER $GIT_PAGER $GIT_TERMINAL_PROMPT", "cat cat 0"],
      [String.raw`printf '\xe2\x82'; sleep 0.1; printf '\xac \xff'`, "€ \uFFFD"],
      [String.raw`printf '\e[31mred\e[0m \e]0;title\a\a\n10%%\r100%%\r\n'`, "red \\x07\n100%"],
      [`cat <<'EOF'\n'single' "double" $HOME \\n é\nEOF`, `'single' "double" $HOME \\n é`],
      [`x=${"y".repeat(100_000)}; echo \${#x}`, "100000"],
      ["sh -c 'kill -INT $$; echo ignored'; echo $?", "130"],
      ["exec >&- 2>&-; sleep 0.1; exit 3", "[Exit code 3]"],
    ];
    const env = { PATH: `${s.work}/bin:${s.env.PATH}`, MY_SETTING: "kept", MY_TOKEN: "t", PAGER: "less" };
    using server = modelServer(cases.map(([command]) => shell(command)));
    await s.run(["-p", "Go.", ...YOLO], { env: { ...env, ...server.env, INNOCENT: server.env.HUBBLE_API_KEY } });
    assert.deepEqual(server.results, cases.map(([, output]) => output));
  });

  test(`${where}: a call ends with its shell, and what it left ends with Hubble`, [need], async () => {
    using s = here();
    const sleep = uniqueSleep();
    const { results } = await s.play([
      shell(`${sleep} & echo started`),
      async () => (await until(() => processesWith(sleep).length), shell("(while :; do echo noise; done) & echo more")),
      shell("echo clean"),
      shell(`${sleep} & seq 100000`),
    ], YOLO);
    assert.deepEqual([results[0], results[2]], ["started", "clean"]);
    assert.match(results[3], /\n99999\n100000$/);
    assert.deepEqual(processesWith(sleep), []);
  });

  test(`${where}: a timeout ends the whole tree and spares a job`, [need], async () => {
    using s = here();
    const sleep = uniqueSleep(), job = uniqueSleep();
    const tree = `trap '' TERM; (set -m; ${sleep} &); env -i ${sleep} & echo begun; ${sleep}`;
    let left;
    const { results } = await s.play([
      shell(job, { background: true }),
      shell(tree, { timeout: 0.8 }),
      () => (left = [processesWith(sleep).length, processesWith(job).length > 0], "done"),
    ], YOLO);
    assert.match(results[1], /^begun\n[^]*\[Timed out after 0.8 s/);
    assert.deepEqual(left, [0, true]);
  });

  for (const signal of ["SIGINT", "SIGKILL"]) {
    test(`${where}: no process or temporary file is left after ${signal}`, [need], async () => {
      using s = here();
      const sleep = uniqueSleep();
      using server = modelServer([
        shell(sleep, { background: true }),
        shell(`(set -m; ${sleep} &); touch up; ${sleep}`),
      ]);
      const run = s.start(["-p", "Go.", ...YOLO], { env: server.env });
      await until(() => s.exists("up"));
      run.child.kill(signal);
      await run.done;
      await until(() => processesWith(sleep).length + processesWith(s.root).length === 0);
      assert.deepEqual(fs.readdirSync(s.env.TMPDIR).filter((name) => name.startsWith("hubble-")), []);
    });
  }

  test(`${where}: a flood keeps its head and tail, and the rest can be read`, [need], async () => {
    using s = here();
    const saved = (request) =>
      request.messages.findLast(({ content }) => /left out/.test(content)).content.match(/in (\S+\.log)/)[1];
    const { results } = await s.play([
      shell("seq 200000"),
      (request) => call("read_file", { path: saved(request), offset: 100000, limit: 1 }),
      (request) => shell(`wc -l < ${saved(request)}`),
    ], YOLO);
    assert.match(results[0], /^1\n2\n[^]*bytes left out[^]*\n200000$/);
    assert.ok(results[0].length < 25_000);
    assert.match(results[1], /100000\D+100000/);
    assert.equal(results[2].trim(), "200000");
  });

  test(`${where}: a job is read in pieces, waited for and stopped`, [need], async () => {
    using s = here();
    const sleep = uniqueSleep();
    let left;
    const { results } = await s.play([
      shell("echo first; until [ -e go ]; do sleep 0.02; done; echo second; exit 4", { background: true }),
      shell(sleep, { background: true }),
      shell("touch go"),
      call("job", { id: 1, wait: 30 }),
      call("job", { id: "2", action: "stop" }),
      () => (left = processesWith(sleep), call("job", { id: 9 })),
    ], YOLO);
    assert.equal(
      `${results[0]}\n${results[3]}`.replace("[Job 1 is running]\n", ""),
      "first\nsecond\n[Job 1 exited with code 4]",
    );
    assert.match(results[4], /\[Job 2 was stopped\]$/);
    assert.deepEqual(left, []);
    assert.match(results[5], /no job 9[^]*2: sleep/);
  });
}

test("bad arguments go back to the model", ["posix"], async () => {
  using s = scratch();
  const { results } = await s.play([shell(" "), shell("true", { timeout: -1 }), shell("echo a\0b")], YOLO);
  assert.match(results[0], /command: it is empty/);
  assert.match(results[1], /timeout: it must be above 0/);
  assert.match(results[2], /NUL/);
});

test("a sandbox that cannot start is reported with its remedy, and commands then ask", ["linux"], async () => {
  using s = scratch({ "../bin/bwrap": "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n" });
  fs.chmodSync(s.path("../bin/bwrap"), 0o755);
  const env = { PATH: `${s.root}/bin:${s.env.PATH}` };
  const { json, stderr } = await s.play([shell("ls")], [], { env });
  assert.equal(json.permission_denials.length, 1);
  assert.match(stderr, /uid map[^]*AppArmor/);
  const strict = await s.play([shell("touch ran")], [...YOLO, "--strict-sandbox"], { env });
  assert.deepEqual([strict.code, s.exists("ran")], [2, false]);
});

test("a bwrap that the project puts on PATH is never run by Hubble's sandbox", ["bwrap"], async () => {
  using s = scratch();
  for (const name of ["bwrap", "bash", "mkfifo", "find", "rm"]) {
    s.write(`bin/${name}`, `#!/bin/sh\necho > ${s.root}/ran-${name}\n`);
    fs.chmodSync(s.path(`bin/${name}`), 0o755);
  }
  const { results } = await s.play([shell("echo hi > f; echo ok")], YOLO, {
    env: { PATH: `${s.work}/bin:${s.env.PATH}` },
  });
  assert.deepEqual([results, fs.readdirSync(s.root).filter((name) => name.startsWith("ran"))], [["ok"], []]);
});

test("the shell runs where there is no POSIX, too", async () => {
  using s = scratch();
  const { results, requests } = await s.play([shell("echo hello"), shell("exit 3")], YOLO);
  assert.deepEqual(results, ["hello", "[Exit code 3]"]);
  const specs = requests[0].tools.map((tool) => tool.function).filter(({ name }) => ["shell", "job"].includes(name));
  assert.match(specs.find(({ name }) => name === "shell").description, /bash|PowerShell|cmd/);
  assert.ok(JSON.stringify(specs).length < 1150, `${JSON.stringify(specs).length} bytes`);
});
