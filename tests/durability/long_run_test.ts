import assert from "node:assert/strict";
import { call, modelServer } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

const STEPS = 2000, WINDOW = 16_000;
const REQUEST = "Go through every part and keep the lighthouse ledger up to date.";

const residentMegabytes = (pid) => Deno.readTextFileSync(`/proc/${pid}/status`).match(/VmRSS:\s*(\d+)/)[1] / 1024;
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

test("2,000 steps in a 16,000-token window keep the user's request, in flat memory", ["linux"], async () => {
  const part = (n) => `${n} is one line of a part that takes up some room\n`.repeat(60);
  using box = scratch(Object.fromEntries([...Array(20).keys()].map((n) => [`part${n}`, part(n)])));
  box.settings({ context_window: WINDOW });
  const memory = [], faults = [];
  let step = 0, summaries = 0;
  using server = modelServer(({ messages, tools }) => {
    server.requests.length = 0;
    const usage = { prompt_tokens: JSON.stringify([messages, tools]).length >> 2, completion_tokens: 20 };
    if (usage.prompt_tokens > WINDOW) faults.push(`${usage.prompt_tokens} tokens at step ${step}`);
    if (!JSON.stringify(messages).includes(REQUEST)) faults.push(`no request at step ${step}`);
    if (!tools?.length) {
      // Every fifth summary fails, and the run must go on without it.
      return ++summaries % 5
        ? { content: `Steps up to ${step} are done.`, usage }
        : new Response("no", { status: 400 });
    }
    memory.push(residentMegabytes(run.child.pid));
    if (++step > STEPS) return "all done";
    const write = call("write_file", { path: `ledger/${step}`, content: `step ${step}\n` });
    return { ...step % 10 ? call("read_file", { path: `part${step % 20}` }) : write, usage };
  });
  const run = box.start(["-p", REQUEST, "--yolo", "--quiet", "--output-format", "json"], { env: server.env });
  const { code, stdout, stderr } = await run.done;
  assert.equal(code, 0, stderr);
  const { result, num_tool_calls, files_changed } = JSON.parse(stdout);
  assert.deepEqual([result, num_tool_calls, files_changed.length], ["all done", STEPS, STEPS / 10]);
  assert.deepEqual(faults.slice(0, 5), []);
  assert(summaries > 50, `only ${summaries} summaries`);
  const quarters = [0, 1, 2, 3].map((n) => Math.round(median(memory.slice(n * 500, n * 500 + 500))));
  console.log(`resident MB in each quarter of the run: ${quarters.join(", ")}; ${summaries} summaries`);
  assert(quarters[3] < quarters[1] * 1.2, `memory grew: ${quarters}`);
});
