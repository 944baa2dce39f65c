import assert from "node:assert/strict";
import fs from "node:fs";
import { delimiter } from "node:path";
import { HUBBLE, scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

/** For each shell, a script that loads the completions and prints what Tab offers at the end of `$LINE`. */
const SHELLS = {
  bash: [
    "-c",
    `eval "$(hubble completions bash)"
    read -ra COMP_WORDS <<<"$LINE."; COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); COMP_WORDS[COMP_CWORD]=\${LINE##* }
    _hubble; printf '%s\\n' "\${COMPREPLY[@]}"`,
  ],
  // zsh completes only in its line editor, so the two functions that hand offers to that are replaced.
  zsh: [
    "-fc",
    `compdef() { completer=$1 }; _describe() { print -l -- \${\${(P)2}%%:*} }; _files() { }
    eval "$(hubble completions zsh)"
    words=("\${(@s: :)LINE}"); CURRENT=$#words; PREFIX=$words[-1]; $completer`,
  ],
  fish: ["-Nc", `hubble completions fish | source; complete -C $LINE | cut -f1`],
  pwsh: [
    "-NoProfile",
    "-Command",
    `hubble completions powershell | Out-String | Invoke-Expression
    (TabExpansion2 $env:LINE $env:LINE.Length).CompletionMatches.CompletionText`,
  ],
};

for (const [shell, args] of Object.entries(SHELLS)) {
  test(`${shell} completes commands, flags and values`, ["posix", shell], async () => {
    using box = scratch();
    fs.symlinkSync(HUBBLE, `${box.home}/hubble`);
    const offers = async (LINE) => {
      const run = await box.run(args, { bin: shell, env: { LINE, PATH: box.home + delimiter + box.env.PATH } });
      return (run.stdout + run.stderr).split("\n").filter(Boolean).sort();
    };
    assert.deepEqual(await offers("hubble sessions ex"), ["export"]);
    assert.deepEqual(await offers("hubble -p --perm"), ["--permission-mode"]);
    assert.deepEqual(await offers("hubble --output-format "), ["json", "stream-json", "text"]);
  });
}

test("internal commands are not offered, and an unknown shell is named", async () => {
  using box = scratch();
  const { stdout } = await box.run(["__complete", "--", ":"]);
  assert.match(stdout, /^install-github\t/m);
  assert.doesNotMatch(stdout, /^(__|-)/m);
  const run = await box.run(["completions", "bsh"]);
  assert.equal(run.code, 2);
  assert.match(run.stderr, /Did you mean "bash"/);
});
