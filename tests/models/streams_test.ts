// What imperfect Chat Completions servers and small models send.

import assert from "node:assert/strict";
import { sse } from "../support/model_server.ts";
import { test } from "../support/test.ts";
import { vendorServer } from "./servers/mod.ts";
import { conversation } from "./support.ts";

const chunk = (delta, finish_reason = null) => ({ choices: [{ delta, finish_reason }] });
const stream = (deltas, finish = "stop") => sse([...deltas.map((delta) => chunk(delta)), chunk({}, finish)]);
const part = (name, args, more = {}) => ({ tool_calls: [{ ...more, function: { name, arguments: args } }] });
const texts = (...pieces) => pieces.map((content) => ({ content }));
const callsOf = ({ calls }) => calls.map(({ name, args }) => `${name} ${args}`);

/** The reply to these responses, and then the assistant message as the next request replays it. */
async function replyTo(...responses) {
  using server = vendorServer("chat", responses);
  const chat = conversation(server), reply = await chat.reply();
  chat.context.messages.push({ role: "user", text: "More." });
  const events = [...chat.events];
  await chat.reply();
  assert.deepEqual(server.refusals, []);
  return { ...reply, events, replayed: server.requests.at(-1).messages[2] };
}

const A = '{"path":"a}\\""}', B = '{"path":"b"}', BOTH = [`read_file ${A}`, `read_file ${B}`];
const halves = (args) => [args.slice(0, 11), args.slice(11)];
const opened = (
  args,
  first,
  rest,
) => [part("read_file", halves(args)[0], first), part(undefined, halves(args)[1], rest)];

const CALLS = {
  "no index": [[...opened(A, {}, {}), ...opened(B, {}, {})], BOTH],
  "index 0 and no id for every call": [[A, B].flatMap((args) => opened(args, { index: 0 }, { index: 0 })), BOTH],
  "a name alone, then arguments": [[A, B].flatMap((args) => [part("read_file", ""), part(null, args)]), BOTH],
  "one id for all calls": [[A, B].map((args, index) => part("read_file", args, { index, id: "x" })), BOTH],
  "interleaved calls": [
    [0, 1].flatMap((half) => [A, B].map((args, index) => part(half ? "" : "read_file", halves(args)[half], { index }))),
    BOTH,
  ],
  "id and name in each chunk": [[...halves(A), ""].map((args) => part("read_file", args, { index: 0, id: "x" })), [
    BOTH[0],
  ]],
  "an id that changes": [[...halves(A), ""].map((args, i) => part("read_file", args, { index: 0, id: `x${i}` })), [
    BOTH[0],
  ]],
  "the whole call again": [[...opened(A, { id: "x" }, {}), part("read_file", A, { id: "x" })], [BOTH[0]]],
  "empty, null and object arguments": [
    ["", null, "null", { path: "b" }].map((args, index) => part("grep", args, { index })),
    ["grep {}", "grep {}", "grep {}", `grep ${B}`],
  ],
  "another tool after one without arguments": [[part("grep", ""), part("read_file", B)], ["grep {}", BOTH[1]]],
};

for (const [name, [deltas, expected]] of Object.entries(CALLS)) {
  test(`joins call fragments with ${name}`, async () => {
    const reply = await replyTo(stream(deltas));
    assert.deepEqual(callsOf(reply), expected);
    assert.equal(new Set(reply.replayed.tool_calls.map(({ id }) => id)).size, expected.length);
  });
}

test("keys calls on its own ids, and replays the server's first", async () => {
  const same = () => stream([part("grep", "{", { index: 0, id: "call_0" }), part("", "}", { index: 0, id: "other" })]);
  using server = vendorServer("chat", [same(), same()]);
  const chat = conversation(server), [first, second] = [await chat.reply(), await chat.reply(), await chat.reply()];
  assert.notEqual(first.calls[0].id, second.calls[0].id);
  assert.deepEqual(server.requests[2].messages.flatMap((message) => message.tool_call_id ?? []), ["call_0", "call_0"]);
});

test("goes by whether there are calls, not by the finish reason", async () => {
  const reply = await replyTo(stream(texts("Hi"), "tool_calls"));
  assert.deepEqual([reply.text, reply.calls], ["Hi", []]);
});

test("only the call that the token limit ended is cut off, and a cut answer is announced", async () => {
  const { calls } = await replyTo(
    stream([part("grep", B, { index: 0 }), part("grep", '{"pa', { index: 1 })], "length"),
  );
  assert.deepEqual(calls.map(({ cutOff, args }) => [cutOff, args]), [[undefined, B], [true, '{"pa']]);
  assert.match((await replyTo(stream(texts("Half"), "length"))).events.at(-1).message, /cut short/);
});

test("an unfinished stream, a garbled event or reasoning alone is discarded and tried again, a bounded number of times", async () => {
  const garbled = new Response(`data: {"choices":[{"del\n\n${await stream(texts("lost")).text()}`);
  for (const failed of [sse([chunk({ content: "lost" })]), garbled, stream([{ reasoning_content: "lost" }])]) {
    const { text, reasoning, events } = await replyTo(failed, "kept");
    assert.deepEqual([text, reasoning, events[1].type], ["kept", undefined, "discard"]);
  }
  using server = vendorServer("chat", () => stream([{ reasoning: "Hm." }]));
  await assert.rejects(conversation(server).reply(), /reasoning but an empty answer.*3 attempts/);
});

test("takes comments, chunks without choices, late usage, and plain JSON in place of a stream", async () => {
  const usage = { prompt_tokens: 7, completion_tokens: 3, prompt_cache_hit_tokens: 2 };
  const body = await sse([{}, { choices: [] }, chunk({ content: "Hi" }, "stop"), { choices: null, usage }]).text();
  const message = {
    content: "Hi",
    tool_calls: [A, B].map((args) => ({ function: { name: "read_file", arguments: args } })),
  };
  const streamed = await replyTo(new Response(`\ufeff: PROCESSING\n\n${body}`));
  const plain = await replyTo(new Response(`\n\n${JSON.stringify({ choices: [{ message }], usage }, null, 2)}`));
  for (const reply of [streamed, plain]) {
    assert.deepEqual([reply.text, reply.usage], ["Hi", {
      promptTokens: 7,
      completionTokens: 3,
      cachedTokens: 2,
      cacheWriteTokens: 0,
    }]);
  }
  assert.deepEqual(callsOf(plain), BOTH);
});

test("takes a reply that was not streamed in the other formats too", async () => {
  const replies = {
    anthropic: {
      type: "message",
      stop_reason: "tool_use",
      content: [{ type: "text", text: "Hi" }, { type: "tool_use", id: "x", name: "grep", input: { path: "b" } }],
    },
    responses: {
      object: "response",
      status: "completed",
      output: [{ type: "message", content: [{ text: "Hi" }] }, {
        type: "function_call",
        call_id: "x",
        name: "grep",
        arguments: B,
      }],
    },
    gemini: [{
      candidates: [{
        finishReason: "STOP",
        content: { parts: [{ text: "Hi" }, { functionCall: { name: "grep", args: { path: "b" } } }] },
      }],
    }],
    ollama: {
      done: true,
      message: { content: "Hi", tool_calls: [{ function: { name: "grep", arguments: { path: "b" } } }] },
    },
  };
  for (const [format, body] of Object.entries(replies)) {
    using server = vendorServer(format, [new Response(JSON.stringify(body, null, 2))]);
    const reply = await conversation(server).reply();
    assert.deepEqual([reply.text, callsOf(reply)], ["Hi", [`grep ${B}`]], format);
    assert.ok(
      reply.usage.promptTokens > 10 && reply.usage.completionTokens > 2,
      "usage that is not reported is estimated",
    );
  }
});

test("an error inside a 200 is classed like an HTTP one", async () => {
  const errors = [
    [{ code: 401, message: "No auth" }, "refused"],
    [{ message: "maximum context length is 10" }, "overflow"],
    [{ code: "rate_limit_exceeded", message: "Over the context window quota" }, "unavailable"],
  ];
  for (const [error, kind] of errors) {
    using server = vendorServer("chat", [sse([{ error }])]);
    await assert.rejects(
      conversation(server, { quirks: { retries: 0 } }).reply(),
      ({ failure }) => failure.kind === kind,
    );
  }
});

test("shows reasoning apart from the answer, and replays it as it came", async () => {
  const detail = (more) => ({ reasoning_details: [{ type: "reasoning.text", index: 0, ...more }] });
  const cases = [
    [[{ reasoning_content: "Wh" }, { reasoning_content: "y" }], { reasoning_content: "Why" }],
    [[{ reasoning: "Why" }], { reasoning: "Why" }],
    [
      [{ ...detail({ text: "Wh" }), reasoning: "Wh" }, detail({ text: "y" }), detail({ signature: "s" })],
      detail({ text: "Why", signature: "s" }),
    ],
    [texts("<th", "ink>Wh", "y</", "think", ">\n", "\n"), { content: "<think>Why</think>\n\nSo." }],
  ];
  for (const [deltas, replayed] of cases) {
    const reply = await replyTo(stream([...deltas, ...texts("So.")]));
    assert.deepEqual([reply.reasoning, reply.text], ["Why", "So."]);
    assert.equal(reply.events.filter(({ type }) => type === "text").map(({ delta }) => delta).join(""), "So.");
    assert.deepEqual(reply.replayed, { role: "assistant", content: "So.", ...replayed });
  }
  assert.equal((await replyTo(stream(texts("Use <think> tags <")))).text, "Use <think> tags <");
});

test("Gemini's signature on a Chat Completions call goes back with it", async () => {
  const extra_content = { google: { thought_signature: "s" } };
  const { replayed } = await replyTo(stream([part("grep", B, { extra_content })]));
  assert.deepEqual(replayed.tool_calls[0].extra_content, extra_content);
});

test("recovers calls written as text, if they name an offered tool and are not an example", async () => {
  const written = (name) => `<tool_call>\n{"name": "${name}", "arguments": ${B}}\n</tool_call>`;
  const xml = "<tool_call>\n<function=grep>\n<parameter=pattern>\n a\nb\n</parameter>\n</function>\n</tool_call>";
  const reply = await replyTo(stream(texts(...`First.\n${written("read_file")}\n${xml}`.match(/[^]{1,3}/g))));
  assert.deepEqual([reply.text, callsOf(reply)], ["First.\n", [BOTH[1], 'grep {"pattern":" a\\nb"}']]);
  assert.ok(!JSON.stringify(reply.events).includes("tool_call"));
  for (const text of [written("rm_rf"), `Like so:\n\`\`\`\n${written("grep")}\n\`\`\``, "A <tool_call> tag."]) {
    const kept = await replyTo(stream(texts(text)));
    assert.deepEqual([kept.text, kept.calls], [text, []]);
  }
  const thought = await replyTo(stream([{ reasoning_content: written("grep") }, ...texts("No.")]));
  assert.deepEqual(thought.calls, []);
});

test("Groq's tool_use_failed becomes a malformed call that the model can mend", async () => {
  const error = {
    message: "Failed to call a function.",
    code: "tool_use_failed",
    failed_generation: `<function=grep${B}>`,
  };
  for (const response of [Response.json({ error }, { status: 400 }), sse([{ error }])]) {
    const { calls, replayed } = await replyTo(response);
    assert.equal(calls[0].name, "grep");
    assert.throws(() => JSON.parse(calls[0].args));
    assert.match(replayed.tool_calls[0].function.arguments, /Failed to call a function/);
  }
});
