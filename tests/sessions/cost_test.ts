import assert from "node:assert/strict";
import { calcPrice } from "@pydantic/genai-prices";
import { call } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

const usage = (prompt_tokens, completion_tokens, cached_tokens = 0) => ({
  prompt_tokens,
  completion_tokens,
  prompt_tokens_details: { cached_tokens },
});
const PRICES = { model_prices: { "test-model": { input: 10, output: 100, cached: 1 } } };

test("cost counts cached tokens and sub-agents, by call and by session", async () => {
  using s = scratch();
  s.settings(PRICES);
  const spend = (turn) => ({ ...turn, usage: usage(1000, 100, 400) });
  const script = [call("task", { description: "d", prompt: "p" }), { content: "report" }, { content: "done" }].map(
    spend,
  );
  const { json } = await s.play(script);
  assert.deepEqual(json.usage, { prompt_tokens: 3000, completion_tokens: 300, cached_tokens: 1200 });
  assert.equal(json.cost_usd, 0.0492);
  const [session, ...others] = JSON.parse((await s.run(["sessions", "--json"])).stdout);
  assert.deepEqual([session.cost_usd.toFixed(4), session.steps, others], ["0.0492", 3, []]);
});

test("known models cost what the price library says, in every tier and from the cache", async () => {
  using s = scratch();
  s.settings({ context_window: 1e6 });
  for (const [model, tokens] of [["gpt-4o", 5000], ["gemini-2.5-pro", 5000], ["gemini-2.5-pro", 300_000]]) {
    const { json } = await s.play([{ content: "hi", usage: usage(tokens, 700, 2000) }], ["-m", model]);
    const expected =
      calcPrice({ input_tokens: tokens, output_tokens: 700, cache_read_tokens: 2000 }, model).total_price;
    assert.equal(json.cost_usd, Number(expected.toFixed(8)), `${model} ${tokens}`);
  }
});

test("--max-cost stops the run, and refuses to start without a price", async () => {
  using s = scratch();
  const script = () => ({ ...call("list_dir"), usage: usage(1000, 100) });
  const unknown = await s.play(script, ["--max-cost", "1"]);
  assert.deepEqual([unknown.code, unknown.requests.length], [2, 0]);
  assert.match(unknown.stderr, /model_prices/);
  s.settings(PRICES);
  const { code, json } = await s.play(script, ["--max-cost", "0.05"]);
  assert.deepEqual([code, json.stop_reason, json.num_model_calls], [3, "max_cost", 3]);
});
