import assert from "node:assert/strict";
import { load as parse } from "js-yaml";
import manifest from "../../package.json" with { type: "json" };
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

const PATH = ".github/workflows/hubble.yml";
const installStep = (box) => parse(box.read(PATH)).jobs.answer.steps.find(({ name }) => name === "Install Hubble");

test("install-github writes a workflow at the top of the repository that keeps event text out of scripts", async () => {
  using box = scratch({ "src/a.js": "" });
  box.commitAll();
  const run = await box.run(["install-github"], { cwd: box.path("src") });
  assert.match(run.stdout, /gh variable set HUBBLE_SOURCE/);
  assert.equal(installStep(box).env.HUBBLE_SOURCE, "${{ vars.HUBBLE_SOURCE }}");

  const { answer, push } = parse(box.read(PATH)).jobs;
  for (const { run = "" } of [...answer.steps, ...push.steps]) assert.ok(!run.includes("${{"), run);
  assert.equal(answer.permissions.contents, "read");
  assert.equal(answer.steps.find(({ uses }) => uses?.includes("checkout")).with["persist-credentials"], false);
  assert.doesNotMatch(JSON.stringify(push), /secrets\./);
});

test("the workflow installs this release, or builds from the repository that --from names", async () => {
  using box = scratch();
  box.commitAll();
  await box.run(["install-github"], { env: { HUBBLE_REPOSITORY: "https://git.example/tools/hubble/" } });
  assert.equal(installStep(box).env.HUBBLE_VERSION, (await box.run(["--version"])).stdout.trim());
  assert.match(installStep(box).run, /"https:\/\/git.example\/tools\/hubble\/releases\/download\/v.*\/install.sh"/);

  await box.run(["install-github", "--force", "--from", "https://git.example/tools/hubble.git#v2"]);
  assert.match(installStep(box).run, /'https:\/\/git.example\/tools\/hubble.git#v2'/);
  const node = parse(box.read(PATH)).jobs.answer.steps.find(({ uses }) => uses?.includes("setup-node"));
  assert.equal(`>=${node.with["node-version"]}`, manifest.engines.node);
});

test("install-github keeps an edited workflow, and refuses what it cannot use", ["posix"], async () => {
  using box = scratch();
  const refused = async (args, cause) => {
    const run = await box.run(["install-github", ...args]);
    assert.equal(run.code, 2);
    assert.match(run.stderr, cause);
  };
  await refused([], /not in a git repository/);
  box.commitAll();
  for (const from of ["hubble", "a/b#'; id'", "a/${{ github.token }}"]) await refused(["--from", from], /OWNER\/REPO/);
  Deno.symlinkSync(box.home, box.path(".github"));
  await refused([], /leads out of the project/);
  Deno.removeSync(box.path(".github"));

  await box.run(["install-github"]);
  assert.match((await box.run(["install-github"])).stdout, /up to date/);
  box.write(PATH, "edited");
  await refused([], /--force/);
  assert.equal(box.read(PATH), "edited");
});
