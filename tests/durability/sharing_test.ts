// Several processes on one state folder.

import assert from "node:assert/strict";
import { call, modelServer, shell } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test, until } from "../support/test.ts";
import { describeTree } from "../undo/support.ts";

const STEPS = 20;

test("eight processes share a new state folder with no error, and each can undo its own work", ["posix"], async () => {
  const names = [...Array(8).keys()].map((n) => `project${n}`);
  using box = scratch(Object.fromEntries(names.map((name) => [`${name}/log`, ""])));
  const start = describeTree(box.work);
  await Promise.all(names.map(async (name) => {
    const steps = [...Array(STEPS).keys()].map((n) =>
      n % 4 ? call("write_file", { path: `file${n}`, content: `${name} ${n}` }) : shell(`echo ${n} >> log`)
    );
    const { code, stderr, json } = await box.play(steps, ["--yolo", "--quiet"], { cwd: box.path(name), prompt: name });
    assert.equal(code, 0, stderr);
    assert.doesNotMatch(stderr, /lock|busy|database|\.db/i);
    assert.equal(json.files_changed.length, 16);
    assert.equal(box.read(`${name}/log`), "0\n4\n8\n12\n16\n");
  }));
  const sessions = JSON.parse((await box.run(["sessions", "--all", "--json"])).stdout);
  assert.deepEqual(sessions.map(({ title, steps }) => [title, steps]).sort(), names.map((name) => [name, STEPS + 1]));
  const audit = await box.run(["audit", "--verify"]);
  assert.equal(audit.code, 0, audit.stdout + audit.stderr);
  await Promise.all(names.map((name) => box.run(["undo"], { cwd: box.path(name) })));
  assert.deepEqual(describeTree(box.work), start);
});

test("a running session can be neither resumed nor undone by another process", async () => {
  using box = scratch();
  const release = Promise.withResolvers();
  using server = modelServer([call("write_file", { path: "a", content: "1" }), () => release.promise]);
  const first = box.start(["-p", "Do it.", "--yolo"], { env: server.env });
  await until(() => server.requests.length === 2);
  for (const args of [["resume", "-p"], ["-c", "-p", "More."], ["undo"]]) {
    const { code, stderr } = await box.run(args, { env: server.env });
    assert.equal(code, 2, args.join(" "));
    assert.match(stderr, /another Hubble process/);
  }
  release.resolve("done");
  assert.equal((await first.done).code, 0);
  assert.deepEqual([server.requests.length, box.read("a")], [2, "1"]);
});
