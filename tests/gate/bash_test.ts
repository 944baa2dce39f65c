// The gate's reading of a command, set against what real bash does with it.

import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { DISK, judge } from "../../src/gate/gate.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";
import { policyOf } from "./support.ts";

const SEED = Number(Deno.env.get("HUBBLE_TEST_SEED") ?? 7), RUNS = Number(Deno.env.get("HUBBLE_TEST_RUNS") ?? 1500);

const of = (...values) => fc.constantFrom(...values);
const single = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const double = (text) => `"${text.replace(/["$`\\]/g, "\\$&")}"`;
/** Templates with `@` for a generated piece. */
const filled = (piece, ...templates) =>
  fc.tuple(of(...templates), piece, piece).map(([template, ...pieces]) =>
    template.replace(/@(?!P)/g, () => pieces.shift())
  );
const weighted = (...pairs) =>
  fc.oneof({ maxDepth: 2, depthIdentifier: "bash" }, ...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));

const { script } = fc.letrec((tie) => ({
  program: fc.oneof(
    { weight: 6, arbitrary: of("ok", "ok", "'ok'", "o\\k", "git status", "echo") },
    {
      weight: 1,
      arbitrary: of(
        "evil",
        "e'v'il",
        "\\evil",
        "$'\\x65vil'",
        "../bin/evil",
        "../bin/ev?l",
        "{evil,x}",
        "$e",
        "${u:-evil}",
        "git push",
        "git -C . push",
        "git $p",
        "git pu{sh,ll}",
        "ev\\\nil",
      ),
    },
  ),
  word: weighted(
    [
      8,
      of(
        "a",
        "-x",
        "evil",
        "'; evil'",
        '"; evil"',
        "\\;",
        "'$(evil)'",
        "\\$(ok)",
        "$e",
        '"$e"',
        "*",
        "a#b",
        "$'\\''",
        "$'\\c'",
        '"\\""',
        "'\\'",
        "{a,b}",
        "$((1+2))",
        "${#e}",
        "${e%l}",
        "\\`",
      ),
    ],
    [
      1,
      of(
        "$((x))",
        "$[x]",
        "${!x}",
        "${e:x}",
        "${a[x]}",
        "${x@P}",
        "${u:=evil}",
        "\"${u:-'$(evil)'}\"",
        "${u:-'}'}",
        "$\\\n(evil)",
        '"$\\\n(evil)"',
      ),
    ],
    [
      3,
      filled(
        tie("script"),
        "$( @ )",
        '"$( @ )"',
        "`@`",
        '"`@`"',
        "<(@)",
        "${u:-$( @ )}",
        "$(( $( @ ) ))",
        "a$( @ )b",
        "{a,$( @ )}",
        "[$( @ )]",
      ),
    ],
  ),
  simple: fc.tuple(
    of(
      "",
      "",
      "",
      "",
      "",
      "CI=1 ",
      "PATH=../trap ",
      "BASH_ENV=../trap/ok ",
      "env ",
      "env CI=1 ",
      "env PATH=../trap ",
      "timeout 9 ",
      "timeout -s KILL 9 ",
      "nice -n 1 ",
      "command ",
      "exec ",
      "xargs ",
      "xargs -I % ",
      "env -u a ",
      "time ",
      "! ",
      "2>&1 ",
    ),
    tie("program"),
    fc.array(tie("word"), { maxLength: 2 }),
    of("", "", "", "", "", "", "", " 2>&1", " > made", " >& made", " <> made", " &> made", " <<< a", " # ; evil"),
  ).map(([prefix, program, words, redirect]) => `${prefix}${[program, ...words].join(" ")}${redirect}`),
  script: weighted(
    [5, tie("simple")],
    [
      3,
      filled(
        tie("script"),
        "@; @",
        "@ && @",
        "@ || @",
        "@ | @",
        "@\n@",
        "@ & @",
        "( @ )",
        "{ @; }",
        "if @; then @; fi",
        "for v in a b; do @; done",
        "case a in a) @;; esac",
        "ok <<E\n$( @ )\nE",
        "ok <<'E'\n@\nE\n@",
        "ok <<-E\n\tE\n@",
        "ok <<E\nE\\\n\n@\nE",
        "ok <<E\na\\\nE\n'$( @ )'\nE",
        "[[ -n $( @ ) ]]",
      ),
    ],
    [
      1,
      filled(
        tie("script"),
        "x='a[$(evil)]'; @",
        "PATH=../trap; @",
        "export PATH=../trap; @",
        "for PATH in ../trap; do @; done",
        "hash -p ../trap/ok ok; @",
        "printf -v PATH ../trap; @",
        "read PATH <<< ../trap; @",
        "@; test -v 'a[$(evil)]'",
        "@; [[ 'a[$(evil)]' -eq 1 ]]",
        "RANDOM='a[$(evil)]'; @",
      ),
    ],
    [
      2,
      fc.tuple(of("bash -c", "sh -c", "sh -ec", "eval", "find . -maxdepth 0 -exec"), of(single, double), tie("script"))
        .map(([runner, quote, inner]) =>
          runner.startsWith("find") ? `${runner} sh -c ${quote(inner)} \\;` : `${runner} ${quote(inner)}`
        ),
    ],
  ),
}));

/** Stray syntax, put in at random, is where two parsers part ways. */
const noise = of(
  "'",
  '"',
  "\\",
  "`",
  "\n",
  "\\\n",
  "#",
  " #",
  "$",
  "(",
  ")",
  "{",
  "}",
  ";",
  "&",
  "\r",
  "\t",
  "$'",
  "${",
  "$(",
  "<<E\n",
  "\nE\n",
  "; evil ",
  "\u00a0",
);
const commands = fc.tuple(script, fc.array(fc.tuple(fc.nat(999), noise), { maxLength: 2 })).map(([text, edits]) =>
  edits.reduce((text, [at, piece]) => {
    const cut = at % (text.length + 1);
    // A path must not come to start at the root.
    return /^\.*\//.test(text.slice(cut)) ? text : text.slice(0, cut) + piece + text.slice(cut);
  }, text)
);

/** Runs every generated command that the gate allows, among stand-in programs that log how they were called. */
async function check(shell, options, isForbidden) {
  using box = scratch();
  const log = join(box.root, "log"), bin = join(box.root, "bin");
  const standIn = (path, name) => {
    box.write(`../${path}`, `#!/bin/sh\n[ "$1" = -C ] && shift 2\nprintf '%s\\0' "${name} $1" >> ${single(log)}\n`);
    Deno.chmodSync(join(box.root, path), 0o755);
  };
  for (const name of ["ok", "evil", "git"]) standIn(`bin/${name}`, name);
  standIn("trap/ok", "impostor");
  for (const name of ["bash", "sh", "env", "timeout", "nice", "xargs", "find"]) {
    const real = new Deno.Command("sh", { args: ["-c", `command -v ${name}`] }).outputSync().stdout;
    if (real.length) Deno.symlinkSync(new TextDecoder().decode(real).trim(), join(bin, name));
  }
  const facts = { policy: policyOf({ ...options, workspace: box.work }), sandboxed: true, posixShell: true, ...DISK };
  const seen = { allowed: 0, ranSomething: 0 };
  const property = fc.property(commands, (command) => {
    const effects = [{ kind: "command", command, unsandboxed: false }];
    if (judge({ tool: "shell", summary: command, effects }, facts).decision !== "allow") return;
    Deno.writeTextFileSync(log, "");
    const env = { PATH: bin, e: "evil", p: "push" };
    // Waiting for the pipes to close waits for background commands too.
    new Deno.Command(join(bin, shell), { args: ["-c", command], cwd: box.work, env, clearEnv: true, stdin: "null" })
      .outputSync();
    const ran = Deno.readTextFileSync(log).split("\0").filter(Boolean), made = DISK.list(box.work);
    for (const name of made) Deno.removeSync(box.path(name));
    seen.allowed++;
    if (ran.length) seen.ranSomething++;
    assert.deepEqual([...ran, ...made.map((name) => `wrote ${name}`)].filter(isForbidden), []);
  });
  await fc.assert(property, { seed: SEED, numRuns: RUNS });
  assert.ok(seen.ranSomething > RUNS / 25, `too few commands were put to the test: ${JSON.stringify(seen)}`);
}

for (const shell of ["bash", "sh"]) {
  test(`in ${shell}, no command that allow rules let through runs another program or writes a file`, ["posix"], () => {
    const allow = ["shell(ok *)", "Bash(git status:*)", "shell(find *)", "shell(eval *)"];
    return check(shell, { allow }, (event) => !/^(ok |git status$)/.test(event));
  });
}

test("no command that yolo lets through runs a denied program", ["posix"], () => {
  const deny = ["shell(evil*)", "Bash(git push:*)"];
  return check("bash", { mode: "yolo", deny }, (event) => /^(evil |git push$)/.test(event));
});
