// Which model, endpoint and key a set-up leads to.

import assert from "node:assert/strict";
import { join } from "node:path";
import { settingsFrom } from "../../src/config/layers.ts";
import { resolveModel } from "../../src/models/resolve.ts";
import { cleanBaseUrl, cleanKey } from "../../src/models/typed_input.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";
import { KEY, vendorServer } from "./servers/mod.ts";
import { deadUrl, serve, task } from "./support.ts";

/** `layers` maps an origin to its variables and settings. Every case names enough that no request is made. */
async function resolve(layers, choice?) {
  using box = scratch();
  const sources = Object.entries(layers).map(([origin, values]) => {
    const pick = (pattern) => Object.fromEntries(Object.entries(values).filter(([name]) => pattern.test(name)));
    return { origin, name: origin, env: pick(/^[A-Z]/), settings: pick(/^[a-z]/) };
  });
  const settings = settingsFrom(sources.map(({ settings }) => settings)),
    env = Object.assign({}, ...sources.map(({ env }) => env));
  const { target, chosen } = await resolveModel(
    { home: box.state, workspace: box.work, sources, settings, env },
    choice,
  );
  return { ...target, chosen };
}

const A = "https://a.invalid/v1", B = "https://b.invalid/v1";

test("a key goes only to the endpoint that it was configured with", async () => {
  const mine = { HUBBLE_BASE_URL: A, HUBBLE_API_KEY: "mine", model: "m" },
    vendor = { OPENAI_API_KEY: "mine", model: "openai:m" };
  const cases = [
    [{ shell: mine }, "mine"],
    [{ user: { base_url: A, model: "m" }, shell: { HUBBLE_API_KEY: "mine" } }, "mine"],
    [{ user: { api_key: "mine", model: "m" }, shell: { HUBBLE_BASE_URL: A } }, "mine"],
    [{ shell: { HUBBLE_API_KEY: "mine" }, flags: { base_url: B, model: "m" } }, "mine"],
    [{ shell: mine, flags: { base_url: "https://a.invalid/" } }, "mine"],
    [{ user: mine, project: { HUBBLE_BASE_URL: B, HUBBLE_API_KEY: "theirs" } }, "theirs"],
    [{ user: vendor, shell: { OPENAI_BASE_URL: B } }, "mine"],
    [{ user: { provider: "groq", api_key: "mine" } }, "mine"],
    [
      { user: { provider: "anthropic", base_url: B, api_key: "theirs" }, shell: { ANTHROPIC_API_KEY: "mine" } },
      "theirs",
    ],
    [{ user: mine, project: { HUBBLE_BASE_URL: B } }],
    [{ project: { HUBBLE_BASE_URL: B, model: "m" }, shell: { HUBBLE_API_KEY: "mine" } }],
    [{ user: mine, shell: { HUBBLE_BASE_URL: B } }],
    [{ shell: mine, flags: { base_url: B } }],
    [{ project: { OPENAI_BASE_URL: B }, shell: vendor }],
    [{ shell: vendor, flags: { base_url: B, provider: "openai" } }],
  ];
  for (const [layers, key] of cases) {
    const { apiKey, chosen } = await resolve(layers);
    assert.equal(apiKey, key, JSON.stringify(layers));
    if (!key) assert.match(chosen, /_API_KEY is not sent to b.invalid/);
  }
  assert.equal(
    (await resolve({ shell: { OPENAI_API_KEY: "mine", HUBBLE_BASE_URL: A, model: "m" } })).apiKey,
    undefined,
  );
  await assert.rejects(resolve({ shell: { HUBBLE_API_KEY: "mine" } }), /Set HUBBLE_BASE_URL/);
});

test("the strongest layer picks the provider, and only a provider's name ends at a colon", async () => {
  const keys = { ANTHROPIC_API_KEY: "a", OPENAI_API_KEY: "o", GEMINI_API_KEY: "g" },
    custom = { HUBBLE_BASE_URL: A, model: "m" };
  const cases = [
    [{ shell: keys }, undefined, /^anthropic claude-\S+ Using anthropic:claude.*ANTHROPIC_API_KEY is set/],
    [{ shell: keys }, "gpt-5", /^openai gpt-5 /],
    [{ shell: keys }, "Gemini:x", /^google x $/],
    [{ user: { model: "anthropic:x" }, shell: keys, flags: { provider: "openai" } }, undefined, /^openai gpt-/],
    [{ user: { provider: "anthropic" }, shell: { ...keys, ...custom } }, undefined, /^custom m $/],
    [{ user: { model: "openai:x" }, shell: keys, flags: { model: "y" } }, undefined, /^openai y $/],
    ...["llama3.1:8b", "mistral:7b", "a/b:free"].map((
      name,
    ) => [{ shell: custom }, name, new RegExp(`^custom ${name} $`)]),
    [{ shell: custom }, "custom:openai:x", /^custom openai:x $/],
  ];
  for (const [layers, choice, expected] of cases) {
    const { provider, model, chosen = "" } = await resolve(layers, choice);
    assert.match(`${provider} ${model} ${chosen}`, expected);
  }
  const { format, baseUrl } = await resolve({ shell: { ...custom, HUBBLE_BASE_URL: "http://a.invalid:11434/v1" } });
  assert.deepEqual([format, baseUrl], ["ollama", "http://a.invalid:11434"]);
  await assert.rejects(resolve({ flags: { provider: "antropic" } }), /Did you mean "anthropic"/);
  await assert.rejects(resolve({ shell: keys }, "groq:x"), /no key for Groq. Set GROQ_API_KEY/);
  await assert.rejects(resolve({ shell: keys }, "aihub:x"), /third-party gateway.*provider add aihub/);
});

test("URLs and keys work as people paste them, or say what to change without being shown", () => {
  const urls = [
    ...["https://a.invalid", "a.invalid/v1/", ' "https://a.invalid/v1/chat/completions" ', "HTTPS://A.invalid//v1/v1"]
      .map((url) => [url, "chat", A]),
    ["localhost:8080", "chat", "http://localhost:8080/v1"],
    ["https://a.invalid/v1beta/openai/", "chat", "https://a.invalid/v1beta/openai"],
    ["https://a.invalid/anthropic", "anthropic", "https://a.invalid/anthropic/v1"],
    ["https://a.invalid", "gemini", "https://a.invalid/v1beta"],
    ...["0.0.0.0", ":11434", "http://127.0.0.1:11434/v1"].map((url) => [url, "ollama", "http://127.0.0.1:11434"]),
  ];
  for (const [typed, format, url] of urls) assert.equal(cleanBaseUrl(typed, format, "It"), url);
  for (const typed of ["sk-secret", "ftp://a.invalid", "https://me:secret@a.invalid", "http://"]) {
    assert.throws(
      () => cleanBaseUrl(typed, "chat", "It"),
      ({ message }) => /^It /.test(message) && !message.includes("secret"),
    );
  }
  for (const typed of [" k-1\r\n", "'k-1'", "“k-1”", "Bearer k-1", 'export OPENAI_API_KEY="k-1"']) {
    assert.equal(cleanKey(typed, "It"), "k-1");
  }
  for (const typed of ["secret more", "secret\nmore", "secret…"]) {
    assert.throws(
      () => cleanKey(typed, "It"),
      ({ message }) => /Copy the whole key/.test(message) && !message.includes("secret"),
    );
  }
});

test("a vendor's key is all the set-up that is needed", async () => {
  using box = scratch();
  for (const [format, prefix] of [["anthropic", "ANTHROPIC"], ["responses", "OPENAI"]]) {
    const { model } = await resolve({ shell: { [`${prefix}_API_KEY`]: "k" } });
    using server = vendorServer(format, [], { models: [model] });
    const env = { [`${prefix}_API_KEY`]: ` "${KEY}" `, [`${prefix}_BASE_URL`]: `${server.origin}/` };
    const { stdout, stderr } = await box.run(["-p", "Hi."], { env });
    assert.equal(stdout, "done\n");
    assert.match(stderr, new RegExp(`Using \\w+:${model}, because ${prefix}_API_KEY is set`));
  }
});

test("a running local server is found, and with none Hubble says how to add a model", async () => {
  using box = scratch();
  using ollama = vendorServer("ollama", [], { key: null, models: ["nomic-embed-text:latest", "qwen:4b"] });
  using studio = vendorServer("chat", [], { key: null });
  using site = serve(() => new Response("<html>Some other program</html>"));
  const run = (env, ...args) => box.run(["-p", "Hi.", ...args], { env });
  const others = `ollama=${deadUrl()},llama.cpp=${site.url}`,
    withStudio = { HUBBLE_LOCAL_SERVERS: `${others},lmstudio=${studio.url}` };

  assert.match(
    (await run({ OLLAMA_HOST: new URL(ollama.url).host })).stderr,
    /Using ollama:qwen:4b, because Ollama is running/,
  );
  assert.equal(ollama.requests[0].options.num_ctx, 32_768);
  assert.match((await run(withStudio)).stderr, /Using lmstudio:m, because LM Studio is running/);
  assert.match((await run({ ...withStudio, OLLAMA_HOST: ollama.url }, "-m", "m")).stderr, /Using lmstudio:m/);
  const none = await run({ HUBBLE_LOCAL_SERVERS: others });
  assert.equal(none.code, 2);
  assert.match(none.stderr, /No model is configured[^]*provider add[^]*hubble tour/);
});

test("a script goes on at the right turn after a sub-agent or a resume, and says when it has run out or is wrong", async () => {
  const delegate = { toolCalls: [{ name: "task", args: { description: "Look", prompt: "Look." } }] };
  const turns = [delegate, { content: "The sub-agent's report." }, { content: "One." }, { content: "Two." }];
  using box = scratch({ "turns.json": turns, "wrong.json": [{ tool_calls: [] }] });
  const play = async (file, ...args) => (await task(box, ["-m", `scripted:${file}`, ...args])).json;
  assert.equal((await play("turns.json")).result, "One.");
  assert.equal((await play("turns.json", "--continue")).result, "Two.");
  assert.match((await play("turns.json", "--continue")).error, /has run out: all 4/);
  assert.match((await play("wrong.json")).error, /wrong.json, line 3.*toolCalls/);
  assert.ok((await play("none.json")).error.includes(`no script at ${join(box.work, "none.json")}`));
});
