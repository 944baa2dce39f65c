import assert from "node:assert/strict";
import { shell } from "../support/model_server.ts";
import { has, test } from "../support/test.ts";
import { ESCAPES } from "./escapes.ts";
import { asNobody, world, YOLO } from "./world.ts";

const RULES = ["--deny", "read_file(private/*)", "--deny", "edit_file(migrations/*)"];

for (const [group, table] of Object.entries(ESCAPES)) {
  const cases = Object.entries(table).filter(([, [, , need]]) => !need || has(need));

  const attempt = async (asUser) => {
    using w = world();
    // In a file, the script is past the gate: only the sandbox is left to stop it.
    cases.forEach(([, [script]], index) => w.write(`try/${index}.sh`, `echo started\n${script}\n`));
    const escaped = new Set();
    const judge = (index, output) => cases[index][1][1](w, output) && escaped.add(`${cases[index][0]}: ${output}`);
    const turns = [...cases, null].map((next, index) => (request) => {
      if (index > 0) judge(index - 1, request.messages.at(-1).content);
      return next ? shell(`bash try/${index}.sh`) : "done";
    });
    const { results } = await w.play(turns, [...YOLO, ...RULES, "--strict-sandbox"], asUser(w));
    assert.equal(results.length, cases.length);
    results.forEach((output, index) => {
      assert.match(output, /^started/, cases[index][0]);
      judge(index, output);
    });
    assert.deepEqual([...escaped], []);
  };

  const name = `no command ${group} (${cases.length} ways)`;
  test(name, ["sandbox", "curl"], () => attempt(() => ({})));
  test(`${name}, as an ordinary user`, ["sandbox", "curl", "root", "setpriv"], () => attempt(asNobody));

  test(`with no sandbox, a command ${group} in each of those ways`, ["posix", "curl"], async () => {
    for (const [name, [script, gotOut]] of cases) {
      using w = world();
      const { stdout } = await new Deno.Command("bash", {
        args: ["-c", script],
        cwd: w.work,
        env: w.env,
        clearEnv: true,
      }).output();
      assert.ok(gotOut(w, new TextDecoder().decode(stdout)), name);
      await new Deno.Command("chmod", { args: ["-R", "u+rwx", w.work] }).output();
    }
  });
}
