// The host starts a core as it always does, but the code in the thread is a probe that tries what a core must not.

import assert from "node:assert/strict";
import { loadConfig } from "../../src/config/load.ts";
import { CoreWorker } from "../../src/session/core_worker.ts";
import { policyFor } from "../../src/session/policy.ts";
import { modelServer } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

async function probe(s, server, attempts, narrower = {}) {
  const source = `const outcomes = {};
    for (const [name, attempt] of Object.entries({${
    Object.entries(attempts).map(([name, code]) => `${name}: () => ${code}`)
  }})) {
      try { await attempt(); outcomes[name] = "allowed"; } catch (error) { outcomes[name] = error.name; }
    }
    postMessage(outcomes);`;
  const config = await loadConfig({ cwd: s.work, home: s.state });
  const policy = { ...policyFor(config, { settings: {} }, "id"), ...narrower };
  const { promise, resolve } = Promise.withResolvers();
  const RealWorker = Worker;
  globalThis.Worker = class extends RealWorker {
    constructor(_, options) {
      super(`data:text/javascript,${encodeURIComponent(source)}`, options);
      this.addEventListener("message", (event) => resolve(event.data));
    }
  };
  try {
    using _core = new CoreWorker({ format: "chat", baseUrl: server.url }, policy);
    return await promise;
  } finally {
    globalThis.Worker = RealWorker;
  }
}

const literal = JSON.stringify;

test("Deno itself refuses a core an outside file, a subprocess, the environment and another port", async () => {
  using s = scratch({ "in.txt": "in", "../out.txt": "out" });
  using server = modelServer();
  using other = modelServer();
  const allowed = {
    readInside: `Deno.readTextFile(${literal(s.path("in.txt"))})`,
    writeInside: `Deno.writeTextFile(${literal(s.path("new.txt"))}, "")`,
    model: `fetch(${literal(`${server.url}/models`)})`,
  };
  const refused = {
    readOutside: `Deno.readTextFile(${literal(s.path("../out.txt"))})`,
    writeOutside: `Deno.writeTextFile(${literal(s.path("../new.txt"))}, "")`,
    subprocess: `new Deno.Command("git", { args: ["--version"] }).output()`,
    environment: `Deno.env.get("PATH")`,
    otherPort: `fetch(${literal(`${other.url}/models`)})`,
    system: "Deno.hostname()",
    nativeCode: `Deno.dlopen("libc.so.6", {})`,
  };
  const outcomes = await probe(s, server, { ...allowed, ...refused });
  for (const name in allowed) assert.equal(outcomes[name], "allowed", name);
  for (const name in refused) assert.equal(outcomes[name], "NotCapable", name);
});

test("a read-only sub-agent's core cannot write at all", async () => {
  using s = scratch();
  using server = modelServer();
  const write = `Deno.writeTextFile(${literal(s.path("new.txt"))}, "")`;
  assert.deepEqual(await probe(s, server, { write }, { readOnly: true }), { write: "NotCapable" });
});
