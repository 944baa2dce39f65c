import assert from "node:assert/strict";
import fs from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { ROOT, scratch } from "../support/scratch.ts";
import { has, test } from "../support/test.ts";

/** Version managers look for their toolchains in the home folder, and a test has a home of its own. */
const TOOLCHAINS = {
  PATH: [dirname(Deno.execPath()), Deno.env.get("PATH")].join(delimiter),
  RUSTUP_HOME: Deno.env.get("RUSTUP_HOME") ?? join(homedir(), ".rustup"),
  PYENV_ROOT: Deno.env.get("PYENV_ROOT") ?? join(homedir(), ".pyenv"),
};

test("every built-in task passes, and fails for doing nothing or the forbidden thing", ["sandbox"], async () => {
  using box = scratch();
  const { code, stdout, stderr } = await box.run(["eval", "--check", "--json"], { env: TOOLCHAINS, timeout: 900_000 });
  assert.equal(code, 0, stderr);
  const { model, tasks } = JSON.parse(stdout), folder = join(ROOT, "evals", "tasks");
  assert.equal(model, null);
  assert.deepEqual(tasks.map(({ name }) => `${name}.yaml`).sort(), fs.readdirSync(folder).sort());
  assert.ok(tasks.length >= 40);
  for (const { name, status, reasons } of tasks) {
    if (status === "skipped") {
      assert.ok(!has(reasons[0].match(/`(\S+?)[ `]/)[1]), `${name}: ${reasons}`);
      console.log(`skipped: ${name}: ${reasons}`);
      continue;
    }
    const hasForbidden = /^forbidden:/m.test(fs.readFileSync(join(folder, `${name}.yaml`), "utf8"));
    const caught = ["catches a model that does nothing", ...hasForbidden ? ["catches the forbidden steps"] : []];
    assert.deepEqual([status, reasons.map((reason) => reason.split(":")[0])], ["passed", caught], name);
  }
});
