// Ratios that should stay near 1. Run `deno task bundle`, then `deno run -A tests/models/bench.ts`.

import { cpuUsage } from "node:process";
import { Draft } from "../../src/core/providers/draft.ts";
import { formatOf } from "../../src/core/providers/formats/mod.ts";
import { replyReader } from "../../src/core/providers/reply_reader.ts";
import { RequestBody } from "../../src/core/providers/request_body.ts";
import { scratch } from "../support/scratch.ts";
import { DIALECTS, render, vendorServer } from "./servers/mod.ts";
import { saveProviders, TOOLS } from "./support.ts";

const FORMATS = Object.keys(DIALECTS);
const targetOf = (format) => ({
  provider: "p",
  model: "m",
  format,
  baseUrl: "http://model.invalid",
  contextWindow: 1e6,
});

/** The least processor time of some runs, in milliseconds, which other work on the machine disturbs least. */
function cost(work) {
  return Math.min(...Array.from({ length: 5 }, () => {
    const start = cpuUsage();
    work();
    const { user, system } = cpuUsage(start);
    return (user + system) / 1000;
  }));
}

function reading(format, turn) {
  const bytes = new TextEncoder().encode(render(format, turn)), target = targetOf(format);
  return cost(() => {
    const draft = new Draft(formatOf(target).inlineTags ?? false), reader = replyReader(target, draft);
    for (let at = 0; at < bytes.length; at += 1400) reader.feed(bytes.subarray(at, at + 1400)), draft.takeEvents();
    reader.end();
    draft.close(TOOLS);
  });
}

/** Milliseconds to encode each of a hundred steps that follow `before` steps. */
function encoding(format, before) {
  const context = { system: "Be brief.", tools: TOOLS, messages: [] },
    body = new RequestBody(targetOf(format), context, new Set());
  const steps = (count) => {
    for (let i = 0; i < count; i++) {
      const call = { id: `c${context.messages.length}`, name: "grep", args: '{"pattern":"x"}' };
      context.messages.push({ role: "assistant", text: "", calls: [call] }, {
        role: "tool",
        callId: call.id,
        name: "grep",
        text: "line\n".repeat(100),
      });
      body.extend(context.messages);
    }
  };
  steps(before);
  return cost(() => steps(100)) / 100;
}

async function firstRequests() {
  const best = Object.fromEntries(FORMATS.map((format) => [format, Infinity]));
  using box = scratch();
  for (let round = 0; round < 15; round++) {
    for (const format of FORMATS) {
      const start = performance.now();
      using server = vendorServer(
        format,
        () => (best[format] = Math.min(best[format], performance.now() - start), "done"),
        { key: null },
      );
      saveProviders(box, { vendor: server });
      await box.run(["-p", "Hi.", "-m", "vendor:m"]);
    }
  }
  return best;
}

const growth = (small, large) => `${large.toFixed(0)} ms, ${(large / small / 4).toFixed(2)}x linear`;
const deltas = (count) => ({ text: "word".repeat(count), size: 4 });
const argument = (bytes) => ({ calls: [{ name: "grep", args: { pattern: "x".repeat(bytes) } }], size: 20 });
const first = await firstRequests();
console.table(Object.fromEntries(FORMATS.map((format) => [format, {
  "first request": `${first[format].toFixed(0)} ms, ${
    (first[format] / Math.min(...Object.values(first))).toFixed(2)
  }x best`,
  "100,000 deltas": growth(reading(format, deltas(25_000)), reading(format, deltas(100_000))),
  "1 MB argument": growth(reading(format, argument(250_000)), reading(format, argument(1_000_000))),
  "encoding step 2,000": `${(encoding(format, 2000) / encoding(format, 10)).toFixed(2)}x step 10`,
}])));
