// One suite for all five formats, through the built executable, against servers that refuse what the real ones do.

import assert from "node:assert/strict";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";
import { addProvider, DIALECTS, KEY, render, USAGE, vendorServer } from "./servers/mod.ts";
import { PNG, saveProviders, task } from "./support.ts";

// Small models send numbers as strings.
const read = (path) => ({ name: "read_file", args: { path, offset: "1" } });
const FILES = { "a.txt": "alpha", "b.txt": "beta", "dot.png": Uint8Array.fromBase64(PNG) };
const OPEN = { key: null };
const NOW = { "retry-after": "0" };

for (const [format, dialect] of Object.entries(DIALECTS)) {
  test(`${format}: streams reasoning, parallel calls, images and usage, and replays them after a resume`, async () => {
    using box = scratch(FILES);
    using server = vendorServer(format, [
      { reasoning: "Read both — first.", text: "Looking…", calls: [read("a.txt"), read("b.txt")] },
      { reasoning: "Now the picture.", calls: [read("dot.png")] },
      { reasoning: "Enough.", text: "All read 🎉" },
      "Still here.",
    ]);
    await addProvider(box, "vendor", server);
    const { json, code } = await task(box, ["--effort", "high", "--image", "dot.png"]);
    assert.deepEqual([code, json.result], [0, "All read 🎉"]);
    const cached_tokens = format === "ollama" ? 0 : 3 * USAGE.cached;
    assert.deepEqual(json.usage, {
      prompt_tokens: 3 * USAGE.prompt,
      completion_tokens: 3 * USAGE.completion,
      cached_tokens,
    });
    assert.match(server.seen.results.join(), /alpha[^]*beta/);
    assert.deepEqual(server.seen.images, [PNG, PNG]);
    assert.equal(server.seen.effort, "high");

    assert.equal((await task(box, ["--continue", "--effort", "high"])).json.result, "Still here.");
    assert.deepEqual(server.refusals, []);
    assert.match(server.texts.at(-1), format === "gemini" ? /"sig\d+"/ : /Read both — first/);
    for (const [i, text] of server.texts.slice(0, -1).entries()) {
      const history = text.slice(0, text.search(/\],"(stream|generationConfig)":/));
      assert.ok(
        history.includes("Do the task.") && server.texts[i + 1].startsWith(history),
        `request ${i + 2} extends the one before`,
      );
    }
  });

  test(`${format}: a bad call, a lone surrogate or a cut-off call is answered, and spoils no later request`, async () => {
    using box = scratch(FILES);
    // Two formats carry arguments as objects, which cannot be malformed.
    const isText = format !== "gemini" && format !== "ollama";
    const cut = isText ? '{"path": "new.txt", "content": "half of' : { path: "new.txt", content: "half of" };
    using server = vendorServer(format, [
      { text: "\ud83d", calls: [{ name: "no such.tool".repeat(9) }, { name: "grep", args: { pattern: "\ud83d" } }] },
      { calls: [{ name: "read_file", args: isText ? "{path: a.txt" : {} }] },
      { calls: [{ name: "write_file", args: cut }], finish: "length" },
    ], OPEN);
    saveProviders(box, { vendor: server });
    const { json } = await task(box, ["--permission-mode", "accept-edits"]);
    assert.deepEqual([json.result, server.refusals, server.seen.results.length], ["done", [], 4]);
    assert.match(server.seen.results[3], /limit|cut/i);
    assert.ok(!box.exists("new.txt"));
  });

  test(`${format}: retries a rate limit, an error inside a 200 and an unfinished stream, then compacts an overflow`, async () => {
    using box = scratch({ "big.txt": "many words here\n".repeat(1500) });
    using server = vendorServer(format, [
      () => server.error(429, "Slow down", NOW),
      new Response(render(format, { text: "Lost", finish: "none" }) + dialect.streamError),
      { reasoning: "Read it.", calls: [read("big.txt")] },
      { text: "Half an ans", finish: "none" },
      { reasoning: "One more.", calls: [{ name: "list_dir" }] },
      () => server.error(400, dialect.overflow),
      "A summary.",
      "Whole answer.",
    ], OPEN);
    saveProviders(box, { vendor: server });
    const { stdout, stderr, code } = await box.run(["-p", "Do the task."]);
    assert.deepEqual([code, stdout, server.refusals], [0, "Whole answer.\n", []]);
    assert.match(stderr, /limiting the rate[^]*Upstream overloaded[^]*before finishing[^]*Compact/);
  });

  test(`${format}: a model without vision says so, and the session goes on`, async () => {
    using box = scratch(FILES);
    using server = vendorServer(format, [], { key: null, vision: false });
    saveProviders(box, { vendor: server });
    const { stdout, stderr } = await box.run(["-p", "What is this?", "--image", "dot.png"]);
    assert.deepEqual([stdout, server.seen.images], ["done\n", []]);
    assert.match(stderr, /cannot see images/);
  });
}

test("one session goes through every provider and back", async () => {
  using box = scratch(FILES);
  using stack = new DisposableStack();
  const turns =
    () => [{ reasoning: "Look.", calls: [read("a.txt"), read("dot.png")] }, { reasoning: "So.", text: "Seen." }];
  const servers = Object.fromEntries(
    Object.keys(DIALECTS).map((format) => [`on-${format}`, stack.use(vendorServer(format, turns(), OPEN))]),
  );
  saveProviders(box, servers);
  for (const [i, name] of [...Object.keys(servers), "on-anthropic", "on-responses"].entries()) {
    const { code, json } = await task(box, ["-m", `${name}:m`, ...i ? ["--continue"] : []]);
    assert.deepEqual([code, json.error, servers[name].refusals], [0, null, []], name);
    assert.equal(servers[name].seen.results.length, 2 * Math.min(i + 1, 5), name);
  }
});

test("the servers do refuse an orphaned call, an altered signature and a fifth cache mark", async () => {
  using box = scratch(FILES);
  const ORPHANS = { responses: "input", gemini: "contents" };
  for (const format of Object.keys(DIALECTS)) {
    using server = vendorServer(format, [{ reasoning: "Look.", calls: [read("a.txt")] }], OPEN);
    saveProviders(box, { vendor: server });
    await task(box);
    const sent = server.texts.at(-1),
      path = server.paths.at(-1),
      headers = { "anthropic-version": "1", "x-api-key": KEY };
    const status = async (body) => (await fetch(server.origin + path, { method: "POST", headers, body })).status;
    const orphaned = JSON.parse(sent);
    orphaned[ORPHANS[format] ?? "messages"].pop();
    assert.deepEqual([await status(sent), await status(JSON.stringify(orphaned))], [200, 400], format);
    const altered = format === "chat" ? sent.replace("Look.", "Leap.") : sent.replace(/"sig\d+"/, '"sig0"');
    if (format !== "ollama") assert.equal(await status(altered), 400, format);
    if (format !== "anthropic") continue;
    await status(sent.replaceAll('"input_schema":', '"cache_control":{},"input_schema":'));
    assert.match(server.refusals.at(-1), /maximum of 4/);
  }
});
