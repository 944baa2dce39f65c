import assert from "node:assert/strict";
import fs from "node:fs";
import { delimiter, join } from "node:path";
import { load } from "js-yaml";
import { modelServer } from "../support/model_server.ts";
import { HUBBLE, ROOT, scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

const example = (name) => join(ROOT, "evals", "examples", name);
const read = (name) => load(fs.readFileSync(example(name), "utf8"));

test("the matrix example passes actionlint", ["actionlint", "shellcheck"], async () => {
  using box = scratch();
  const { code, stdout } = await box.run([example("github-matrix.yml")], { bin: "actionlint" });
  assert.equal(code, 0, stdout);
});

test("the examples' own commands run shards that merge, though the model fails its tasks", ["sandbox"], async () => {
  using box = scratch();
  using server = modelServer();
  // Two tasks are enough.
  box.write(
    "bin/hubble",
    `#!/bin/sh\n[ "$2" = --merge ] || set -- "$@" --only edit-typo,edit-crlf\nexec '${HUBBLE}' "$@"`,
  );
  Deno.chmodSync(box.path("bin/hubble"), 0o755);
  const shared = { ...server.env, PATH: box.path("bin") + delimiter + box.env.PATH, MODEL: "m", SHARDS: "2" };
  const run = async (bin, args, env) => {
    const { code, stdout, stderr } = await box.run(args, { bin, env: { ...shared, ...env } });
    assert.equal(code, 0, stderr);
    return stdout;
  };
  const { jobs } = read("github-matrix.yml");
  const step = (job) => ["-ec", jobs[job].steps.find(({ run }) => run?.includes("hubble eval")).run];
  const [program, ...args] = read("kubernetes-job.yaml").spec.template.spec.containers[0].command;
  await run("bash", step("shard"), { SHARD: "1" });
  box.write("shard-pod.json", await run(program, args, { JOB_COMPLETION_INDEX: "1" }));
  await run("bash", step("merge"), { GITHUB_STEP_SUMMARY: "summary.md" });
  assert.match(box.read("summary.md"), /custom:m +\| built-in \(\w+\) +\| 0 of 2 /);
});
