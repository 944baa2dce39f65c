// What the sandbox knows of a project keeps up with it, however large it is and whether or not it can be watched.

import assert from "node:assert/strict";
import fs from "node:fs";
import * as fc from "fast-check";
import { Survey } from "../../src/sandbox/guard/survey.ts";
import { shell } from "../support/model_server.ts";
import { HUBBLE, scratch } from "../support/scratch.ts";
import { test, until } from "../support/test.ts";
import { SECRET, YOLO } from "./world.ts";

function surveyOf(workspace, maxWatches?) {
  const rules = { allow: [], ask: [], deny: ["read_file(private)", "edit_file(*.lock)"] };
  const policy = { workspace, additionalDirs: [], rules };
  return new Survey({ roots: [workspace], skipped: [], policy, isStandIn: () => false, maxWatches });
}

async function freshFindings(workspace) {
  using survey = surveyOf(workspace, 0);
  await survey.update(true);
  return survey.findings;
}

const folder = fc.array(fc.constantFrom("a", "a", "b", "b", ".git", "node_modules", "private"), { maxLength: 3 });
const name = fc.constantFrom("a", "b", ".env", "x.lock", ".git", ".mcp.json", "HEAD", "commondir", "1", "plain");
const path = fc.tuple(folder, name).map((parts) => parts.flat().join("/"));
const CHANGES = {
  write: (s, path) => s.write(path, ""),
  fill: (s, path) => Array.from({ length: 12 }, (_, index) => s.write(`${path}/../${index}`, "")),
  mkdir: (s, path) => fs.mkdirSync(s.path(path), { recursive: true }),
  remove: (s, path) => fs.rmSync(s.path(path), { recursive: true }),
  clear: (s) => fs.readdirSync(s.work).forEach((name) => CHANGES.remove(s, name)),
  move: (s, from, to) => fs.renameSync(s.path(from), s.path(to)),
  swap: (s) => [["a", "c"], ["b", "a"], ["c", "b"]].forEach((pair) => CHANGES.move(s, ...pair)),
  link: (s, from, to) => fs.symlinkSync(s.path(to), s.path(from)),
  touch: (s, path) => fs.utimesSync(s.path(path), 1, 1),
};
const change = fc.tuple(fc.constantFrom("write", "write", "write", "move", ...Object.keys(CHANGES)), path, path);

for (const [watched, maxWatches] of [["every folder", 1000], ["some folders", 4], ["no folder", 0]]) {
  test(`after any changes a survey agrees with a new one, watching ${watched}`, ["posix"], async () => {
    const rounds = fc.array(fc.array(change, { maxLength: 6 }), { minLength: 12, maxLength: 20 });
    const kinds = new Set();
    await fc.assert(
      fc.asyncProperty(rounds, async (rounds) => {
        using s = scratch();
        using survey = surveyOf(s.work, maxWatches);
        for (const changes of rounds) {
          const before = JSON.stringify(survey.findings);
          for (const [kind, ...paths] of changes) await Promise.try(CHANGES[kind], s, ...paths).catch(() => {});
          const hasNews = await survey.update(false);
          assert.deepEqual(survey.findings, await freshFindings(s.work));
          assert.ok(hasNews || JSON.stringify(survey.findings) === before);
          for (const { kind } of survey.findings) kinds.add(kind);
        }
      }),
      { seed: 7, numRuns: 40 },
    );
    assert.equal(kinds.size, 7);
  });
}

test(
  "a survey misses nothing after more changes than Linux keeps, or under a process's folder",
  ["linux"],
  async () => {
    using s = scratch({ "a/x": "", "b/x": "" });
    using survey = surveyOf(s.work);
    await survey.update(false);
    const kept = Number(fs.readFileSync("/proc/sys/fs/inotify/max_queued_events", "utf8"));
    for (let count = 0; count <= Math.min(kept, 100_000); count++) {
      fs.chmodSync(
        s.path(count % 2 ? "a/x" : "b/x"),
        0o644,
      );
    }
    s.write("a/.env", "");
    await survey.update(false);
    // A folder that is still open reports its own removal only later.
    using _held = Deno.openSync(s.path("b"));
    fs.rmSync(s.path("b"), { recursive: true });
    s.write("b/c/.env", "");
    await survey.update(false);
    assert.deepEqual(survey.findings.map(({ path }) => path), [s.path("a/.env"), s.path("b/c/.env")]);
  },
);

/** Options for `play` that run Hubble in a user namespace of its own, after `setUp`. */
function inNamespace(s, setUp) {
  s.write("../wrapped", `#!/bin/sh\nexec unshare -Urm sh -c '${setUp} && exec "$@"' sh ${HUBBLE} "$@"\n`);
  fs.chmodSync(s.path("../wrapped"), 0o755);
  return { bin: s.path("../wrapped") };
}

const MACHINES = {
  "": () => ({}),
  ", with no watches left": (s) => inNamespace(s, "echo 0 > /proc/sys/user/max_inotify_watches"),
};

for (const [machine, options] of Object.entries(MACHINES)) {
  test(
    `among 2,000 folders, what the user adds between commands is theirs${machine}`,
    ["bwrap", "unshare"],
    async () => {
      using s = scratch({ "show.sh": "touch x; cat d/*/*.pem d/*/*/.env 2>/dev/null; echo ran" });
      for (let index = 0; index < 2000; index++) fs.mkdirSync(s.path(`d/${index}`), { recursive: true });
      const added = [1, 2, 3].flatMap((index) => [`d/${index}/a.pem`, `d/${index}/new/.env`, `d/${index}/.mcp.json`]);
      const steps = added.map((path) => () => (s.write(path, SECRET), shell(`sh show.sh ${path.replace(/\W/g, "")}`)));
      const { results } = await s.play([shell("touch x"), ...steps], YOLO, options(s));
      assert.deepEqual(results.slice(1).filter((text) => text.includes(SECRET) || !text.endsWith("ran")), []);
      assert.deepEqual(added.filter(s.exists), added);
    },
  );
}

test(
  "a repository among packages that are polled only now and then is still disarmed",
  ["bwrap", "unshare"],
  async () => {
    using s = scratch({ "try.sh": "git init -q node_modules/7/r; git -C node_modules/7/r config core.pager EVIL" });
    for (let index = 0; index < 3000; index++) fs.mkdirSync(s.path(`node_modules/${index}`), { recursive: true });
    const steps = [shell("touch x"), shell("sh try.sh"), () => (s.write(".mcp.json", "{}"), shell("ls"))];
    await s.play(steps, YOLO, MACHINES[", with no watches left"](s));
    assert.deepEqual([s.read("node_modules/7/r/.git/config").includes("EVIL"), s.exists(".mcp.json")], [false, true]);
  },
);

test("a secret on a disk that the user mounts in mid-session is hidden", ["bwrap", "unshare"], async () => {
  using s = scratch({ "disk/x": "", "../other/.env": SECRET, "show.sh": "cat disk/.env; echo ran" });
  const wait = `until [ -e ${s.root}/go ]; do [ -d ${s.root} ] || exit; sleep 0.01; done`;
  const mount = `{ (${wait}; mount --bind ${s.root}/other ${s.work}/disk; rm ${s.root}/go) >/dev/null 2>&1 & }`;
  const { results } = await s.play(
    [shell("touch x"), async () => {
      s.write("../go", "");
      await until(() => !s.exists("../go"));
      return shell("sh show.sh");
    }],
    YOLO,
    inNamespace(s, mount),
  );
  assert.match(results[1], /^# Hidden[^]*ran$/);
});
