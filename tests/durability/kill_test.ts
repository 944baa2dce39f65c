// Kills Hubble at seeded points of a scripted run and resumes it. HUBBLE_TEST_KILLS sets how many times.

import * as fc from "fast-check";
import assert from "node:assert/strict";
import fs from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { call, historyFault, modelServer, shell } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test, until } from "../support/test.ts";
import { describeTree, sleep } from "../undo/support.ts";

const KILLS = Number(Deno.env.get("HUBBLE_TEST_KILLS") ?? 6);
const SEED = Number(Deno.env.get("HUBBLE_TEST_SEED") ?? 1);

/** Large enough that a kill can land inside its write. */
const version = (n) => `version ${n}\n${"-".repeat(99).concat("\n").repeat(200)}end ${n}\n`;
const logged = (n, after = "") => shell(`echo ${n} >> log${after}`);
const together = (...turns) => ({ toolCalls: turns.flatMap((turn) => turn.toolCalls) });

const STEPS = [0, 1, 2].flatMap((round) => [
  logged(`a${round}`, "; sleep 0.02"),
  call("write_file", { path: `new/${round}`, content: version(round) }),
  together(
    call("read_file", { path: "old" }),
    call("write_file", { path: "old", content: version(round) }),
    logged(`b${round}`),
  ),
  shell("sleep 600", { background: true }),
  logged(`c${round}`, "; (setsid sleep 600 &)"),
]);

/** The processes that a run in `box` started. They inherit its home folder. */
function processesOf(box) {
  return fs.readdirSync("/proc").filter((pid) => /^\d+$/.test(pid)).flatMap((pid) => {
    try {
      const isOurs = fs.readFileSync(`/proc/${pid}/environ`, "latin1").includes(box.root);
      return isOurs ? [`${pid} ${fs.readFileSync(`/proc/${pid}/cmdline`, "latin1")}`] : [];
    } catch {
      return [];
    }
  });
}

function assertFilesWhole(box) {
  const whole = ["start", 0, 1, 2].map(version);
  for (const path of ["old", "new/0", "new/1", "new/2"].filter(box.exists)) {
    assert(whole.includes(box.read(path)), `${path} is half written`);
  }
}

function assertNothingLostOrRepeated(box, requests) {
  for (const [i, { messages, tools }] of requests.entries()) {
    assert.equal(historyFault(messages), undefined);
    const previous = requests[i - 1] ?? { messages: [], tools };
    assert(
      isDeepStrictEqual(messages.slice(0, previous.messages.length), previous.messages),
      `request ${i} lost a step`,
    );
    assert.deepEqual(tools, previous.tools);
  }
  const log = box.exists("log") ? box.read("log").split("\n").filter(Boolean) : [];
  assert.deepEqual(log, [...new Set(log)], "a command ran twice");
  const { messages } = requests.at(-1);
  for (const { id, function: { arguments: args } } of messages.flatMap((message) => message.tool_calls ?? [])) {
    const name = args.match(/echo (\w+)/)?.[1], { content } = messages.find((message) => message.tool_call_id === id);
    if (name && !log.includes(name)) {
      assert.match(content, /interrupted/, `${name} never ran, and the model was not told`);
    }
  }
}

/** Runs one session to its end, killing it at points taken from `plan` while that lasts. */
async function survive(plan, settings) {
  using box = scratch({ old: version("start") });
  box.settings(settings);
  const start = describeTree(box.work);
  let onRequest;
  using server = modelServer(({ messages }) => {
    onRequest();
    return STEPS[messages.filter(({ role }) => role === "assistant").length] ?? "all done";
  });
  for (;;) {
    // Until the model has been asked, there may be no session to resume.
    const args = server.requests.length ? ["resume", "-p"] : ["-p", "Do the steps.", "--yolo"];
    const run = box.start([...args, "--output-format", "json"], { env: server.env });
    const point = plan.at(-1), kill = (ms) => sleep(ms).then(() => run.child.kill("SIGKILL"));
    let requests = 0;
    onRequest = () => ++requests === point?.request && kill(point.ms);
    if (point?.request === 0) kill(point.ms * 8);
    const { code, signal, stdout, stderr } = await run.done;
    await until(() => !processesOf(box).length, () => `these to end: ${processesOf(box)}`, 10_000);
    assertFilesWhole(box);
    if (signal === "SIGKILL") {
      plan.pop();
      continue;
    }
    assert.equal(code, 0, stderr);
    assert.equal(JSON.parse(stdout).result, "all done");
    break;
  }
  assertNothingLostOrRepeated(box, server.requests);
  assert.deepEqual(Object.keys(describeTree(box.work)).filter((path) => !/^(old|log|new(\/\d)?)$/.test(path)), []);
  const undo = await box.run(["undo"]);
  assert.deepEqual(Object.keys(describeTree(box.work)), Object.keys(start), undo.stdout + undo.stderr);
  assert(box.read("old") === version("start"), undo.stdout);
}

for (
  const [i, [where, needs, settings]] of [
    ["in the sandbox", ["linux", "bwrap"], {}],
    ["without a sandbox", ["linux"], { shell_sandbox: "off" }],
  ].entries()
) {
  test(`${KILLS / 2} kills ${where} lose no step, repeat no command and leave no process`, needs, async () => {
    const point = fc.record({ request: fc.nat(4), ms: fc.oneof(fc.nat(6), fc.nat(40)) });
    const plan = await fc.sample(fc.noBias(point), { seed: SEED + i, numRuns: KILLS / 2 });
    assert.equal(plan.length, KILLS / 2);
    while (plan.length) await survive(plan, settings);
  });
}

test("an approved command that is killed is not run again by a second approval", ["linux"], async () => {
  using box = scratch();
  using server = modelServer([logged("once", "; sleep 600")]);
  const options = { env: server.env };
  assert.equal((await box.run(["-p", "Do it.", "--on-ask", "pause"], options)).code, 4);
  const run = box.start(["resume", "--approve", "-p"], options);
  await until(() => processesOf(box).some((line) => line.endsWith("sleep\x00600\0")));
  run.child.kill("SIGKILL");
  await run.done;
  await box.run(["resume", "--approve", "-p"], options);
  assert.equal((await box.run(["resume", "-p"], options)).code, 0);
  assert.equal(box.read("log"), "once\n");
  assert.match(server.results[0], /interrupted/);
});
