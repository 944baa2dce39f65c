import assert from "node:assert/strict";
import { loadConfig } from "../../src/config/load.ts";
import { cacheModels } from "../../src/models/cache.ts";
import { fallbackFor } from "../../src/models/fallback.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";
import { vendorServer } from "./servers/mod.ts";
import { saveProviders, task } from "./support.ts";

const MODELS = [
  { id: "m", status: "ok", ms: 1 },
  { id: "slow", status: "ok", ms: 90 },
  { id: "fast", status: "ok", ms: 9 },
  { id: "spare" },
  { id: "mine" },
];

/** Two providers. On `work` the model `m` is down, and a scan has been made. */
function setUp(turns = []) {
  const stack = new DisposableStack(), box = stack.use(scratch());
  const down = () => work.error(503, "Down", { "retry-after": "0" }), models = MODELS.map(({ id }) => id);
  const work = stack.use(
    vendorServer("chat", (_, model) => model === "m" ? down() : turns.shift() ?? model, { key: null, models }),
  );
  const other = stack.use(vendorServer("anthropic", ["from the other"], { key: null, models: ["m", "elsewhere"] }));
  saveProviders(box, { work, other });
  cacheModels(box.state, "work", { baseUrl: work.url, listedAt: Date.now(), models: MODELS });
  return Object.assign(stack, { box, work, other });
}

test("the order is the user's choice, fallback_model if the provider has it, then the fastest verified", async () => {
  using world = setUp();
  const order = async (fallback_model, userChoice) => {
    const config = await loadConfig({ home: world.box.state, cwd: world.box.work, flags: { fallback_model } });
    const tried = [{ provider: "work", model: "m" }];
    for (let next; (next = await fallbackFor(config, tried.at(-1), tried, userChoice));) tried.push(next);
    return tried.slice(1).map(({ provider, model }) => `${provider}:${model}`).join(" ");
  };
  assert.equal(await order("spare", "mine"), "work:mine work:spare work:fast");
  assert.equal(await order("elsewhere", undefined), "work:fast work:slow");
  assert.equal(await order("spare", "other:m"), "other:m work:spare work:fast");
  assert.equal(await order("spare", false), "");
  assert.equal(await order(false, undefined), "");
  assert.deepEqual(world.other.paths, []);
});

test("after the retries the fallback is announced, and reaches another provider only by name", async () => {
  using world = setUp();
  const { box, work, other } = world;
  const { stdout, stderr } = await box.run(["-p", "Hi.", "-m", "work:m"]);
  assert.equal(stdout, "fast\n");
  assert.match(stderr, /Gave up after 6 attempts. Falling back to work:fast/);
  assert.deepEqual([work.requests.length, other.paths], [7, []]);
  box.settings({ fallback_model: "other:m" });
  assert.equal((await task(box, ["-m", "work:m"])).json.result, "from the other");
  box.settings({ fallback_model: false });
  assert.equal((await task(box, ["-m", "work:m"])).code, 1);
});

test("a sub-agent falls back too", async () => {
  using world = setUp([{ calls: [{ name: "task", args: { description: "Look", prompt: "Look.", model: "m" } }] }]);
  const { stdout, stderr } = await world.box.run(["-p", "Hi.", "-m", "work:slow"]);
  assert.equal(stdout, "slow\n");
  assert.match(stderr, /Falling back to work:fast/);
  assert.match(world.work.seen.results[0], /fast/);
});
