import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { VERSION } from "../../src/platform/self.ts";
import { download, isNewer } from "../../src/release/releases.ts";
import { repositoryUrl } from "../../src/release/repository.ts";
import { swapIn } from "../../src/release/swap.ts";
import { HUBBLE, ROOT, scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";
import { faults, OWN_FILE, program, releaseServer } from "./support.ts";

function installed() {
  const box = scratch({ hubble: program("1.0.0") });
  fs.chmodSync(box.path("hubble"), 0o750);
  return box;
}

test("an update takes the executable's place and keeps its mode", ["posix"], async () => {
  using box = installed(), release = releaseServer(box, "9.0.0");
  await swapIn(release.url, "9.0.0", box.path("hubble"));
  assert.equal((await box.run([], { bin: box.path("hubble") })).stdout, "9.0.0\n");
  assert.equal(fs.statSync(box.path("hubble")).mode & 0o777, 0o750);
  assert.deepEqual(fs.readdirSync(box.work), ["hubble"]);
});

test("a tampered, missing, cut or unrunnable update leaves the old executable, and no litter", ["posix"], async () => {
  const cut = () => new Response("#!/bin/sh", { headers: { "content-encoding": "gzip" } });
  const cases = [
    ...faults(OWN_FILE),
    [(files) => files[OWN_FILE] = cut, /Cannot download/],
    [() => {}, /does not run here/, "\x7fELF for another machine"],
    [() => {}, /it said: 0\.0\.1/, program("0.0.1")],
  ];
  for (const [spoil, cause, executable] of cases) {
    using box = installed(), release = releaseServer(box, "9.0.0", executable);
    spoil(release.files);
    await assert.rejects(swapIn(release.url, "9.0.0", box.path("hubble")), cause);
    assert.equal(box.read("hubble"), program("1.0.0"));
    assert.deepEqual(fs.readdirSync(box.work), ["hubble"]);
  }
});

test("a download stops at its limit", async () => {
  using box = scratch(), release = releaseServer(box, "9.0.0");
  release.files.VERSION = new Uint8Array(100_000);
  await assert.rejects(download(`${release.url}/releases/latest/download/VERSION`, 1000), /over the limit/);
});

test("hubble update says how things stand, and never goes back to an older release", async () => {
  using box = scratch();
  assert.match((await box.run(["update"])).stderr, /not built as a release/);
  for (
    const [version, args, said] of [
      [VERSION, [], /up to date/],
      ["0.0.1", [], /up to date/],
      ["99.0.0", ["--check"], /99\.0\.0 is out/],
      ["../../x", [], /should hold a version/],
    ]
  ) {
    using release = releaseServer(box, version);
    const run = await box.run(["update", ...args], { env: release.env });
    assert.match(run.stdout + run.stderr, said);
    assert.equal(release.requests.length, 1);
  }
});

test("hubble update replaces a compiled Hubble, and never the Deno that runs a bundle", ["posix"], async () => {
  const isCompiled = fs.statSync(HUBBLE).size > 1e6;
  // Were a bundle to go ahead, a download that cannot run would still keep this machine's Deno safe.
  using box = scratch(), release = releaseServer(box, "99.0.0", isCompiled ? program("99.0.0") : "no program");
  const bin = box.path("hubble");
  fs.copyFileSync(HUBBLE, box.path("real"));
  fs.symlinkSync("real", bin);
  const run = await box.run(["update"], { bin, env: release.env });
  assert.match(run.stdout + run.stderr, isCompiled ? /Updated Hubble/ : /not a single executable/);
  assert.equal((await box.run(["--version"], { bin })).stdout.trim(), isCompiled ? "99.0.0" : VERSION);
  assert.ok(fs.lstatSync(bin).isSymbolicLink());
});

test("the check for an update asks once a day, even if that fails, and only if it may", async () => {
  using box = scratch(), release = releaseServer(box, "99.0.0");
  // In a process of its own, since the repository comes from the environment.
  box.write(
    "check.ts",
    `import { checkForUpdate } from "${import.meta.resolve("../../src/release/check.ts")}";
    for (const update_check of Deno.args) {
      console.log(await checkForUpdate({ home: Deno.cwd(), settings: { update_check: update_check === "on" } }));
    }`,
  );
  const check = async (...settings) => {
    const args = ["run", "-A", "--no-config", box.path("check.ts"), ...settings];
    const { stdout } = await box.run(args, { bin: Deno.execPath(), env: release.env });
    return [stdout.match(/null|99\.0\.0/g), release.requests.length];
  };
  assert.deepEqual(await check("off", "on", "on", "off"), [["null", "99.0.0", "99.0.0", "null"], 1]);
  const yesterday = new Date(Date.now() - 25 * 3600 * 1000);
  fs.utimesSync(box.path("latest_version"), yesterday, yesterday);
  delete release.files.VERSION;
  assert.deepEqual(await check("on", "on"), [["null", "99.0.0"], 2]);
});

test("versions are ordered by number", () => {
  for (
    const [newer, older] of [["0.10.0", "0.9.9"], ["1.0.10", "1.0.9"], ["10.0.0", "9.9.9"], ["1.0.0", "1.0.0-rc.1"]]
  ) {
    assert.deepEqual([isNewer(newer, older), isNewer(older, newer), isNewer(newer, newer)], [true, false, false]);
  }
});

test("a repository is a name or an https address, with nothing in it for a shell", () => {
  assert.equal(repositoryUrl("acme/hubble.git", "It"), "https://github.com/acme/hubble");
  for (
    const bad of ["hubble", "http://git.example/a/b", "http://127.0.0.1.example/a", "https://u:p@a.example/b", "a/b'"]
  ) {
    assert.throws(() => repositoryUrl(bad, "It"), /OWNER\/REPO/);
  }
});

test("package.json has Hubble's version, and every file that pins Deno pins the same one", () => {
  const read = (path) => fs.readFileSync(join(ROOT, path), "utf8");
  const { version, optionalDependencies, scripts } = JSON.parse(read("package.json"));
  assert.equal(version, VERSION);
  assert.equal(scripts, undefined, "a script would break `npm install -g` from a git URL");
  const pins = [".ci/run", "Dockerfile", ".github/actions/setup/action.yml", ".github/workflows/release.yml"]
    .map((path) => read(path).match(/deno(?:@|-version: )([\d.]+)/)[1]);
  assert.equal(new Set([...pins, ...Object.values(optionalDependencies)]).size, 1);
});
