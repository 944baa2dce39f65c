// Needs actionlint and shellcheck. actionlint hands each `run:` to shellcheck.

import assert from "node:assert/strict";
import { type Source, workflow } from "../../src/frontends/github/workflow.ts";
import { ROOT, scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

const passes = ({ code, stdout, stderr }) => assert.equal(code, 0, stdout + stderr);

test("the project's own workflows pass actionlint", ["actionlint", "shellcheck"], async () => {
  using box = scratch();
  passes(await box.run([], { bin: "actionlint", cwd: ROOT }));
});

test("each form of the generated workflow passes actionlint", ["actionlint", "shellcheck"], async () => {
  using box = scratch();
  const url = "https://git.example/tools/hubble";
  const sources: Source[] = [{ kind: "release", repository: url }, { kind: "git", url }, { kind: "variable" }];
  for (const source of sources) passes(await box.run(["-"], { bin: "actionlint", stdin: workflow(source) }));
});

test("the install script and the bash completions pass shellcheck", ["shellcheck"], async () => {
  using box = scratch();
  passes(await box.run(["scripts/install.sh"], { bin: "shellcheck", cwd: ROOT }));
  const { stdout } = await box.run(["completions", "bash"]);
  passes(await box.run(["--shell=bash", "-"], { bin: "shellcheck", stdin: stdout }));
});
