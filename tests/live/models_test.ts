// A real small model on real servers, through each format that they serve. The first run downloads it from Hugging Face.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { conversation, deadUrl, PNG, task } from "../models/support.ts";
import { scratch } from "../support/scratch.ts";
import { test, until } from "../support/test.ts";

const MODELS = ["Qwen/Qwen3-0.6B", "HuggingFaceTB/SmolLM2-135M-Instruct"];
const FILES = ["config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"];
const CACHE = join(Deno.env.get("XDG_CACHE_HOME") ?? join(homedir(), ".cache"), "hubble-live");

/** The folder of the first model that can be had. */
async function download() {
  next: for (const model of MODELS) {
    const folder = join(CACHE, model);
    for (const file of FILES.filter((file) => !fs.existsSync(join(folder, file)))) {
      const response = await fetch(`https://huggingface.co/${model}/resolve/main/${file}`);
      if (!response.ok) {
        console.log(`${model} cannot be had: HTTP ${response.status}`);
        continue next;
      }
      fs.mkdirSync(folder, { recursive: true });
      await Deno.writeFile(join(CACHE, "download"), response.body);
      fs.renameSync(join(CACHE, "download"), join(folder, file));
    }
    console.log(`The model is ${model}`);
    return folder;
  }
  throw new Error("No model could be downloaded.");
}

/** `setUp` gives the arguments and variables that make the program listen on a port. */
async function startServer(program, readyPath, setUp) {
  const { origin, port } = new URL(deadUrl()), { args, env } = setUp(port);
  const child = spawn(program, args, { env: { ...Deno.env.toObject(), ...env }, stdio: "ignore" }),
    exited = once(child, "exit");
  const server = { origin, [Symbol.asyncDispose]: () => (child.kill(), exited) };
  const isReady = () => fetch(origin + readyPath).then(({ ok }) => ok, () => false);
  await until(isReady, program, 120_000).catch((error) => (child.kill(), Promise.reject(error)));
  return server;
}

/** Ollama converts the model to the GGUF file that llama.cpp needs too. */
async function startOllama() {
  const env = (port) => ({
    HOME: CACHE,
    OLLAMA_MODELS: join(CACHE, "ollama"),
    OLLAMA_HOST: `127.0.0.1:${port}`,
    OLLAMA_NO_CLOUD: "1",
  });
  const server = await startServer("ollama", "/", (port) => ({ args: ["serve"], env: env(port) }));
  const ollama = (...args) => new Deno.Command("ollama", { args, env: { OLLAMA_HOST: server.origin } }).output();
  const gguf = async () => {
    if (!(await ollama("show", "small")).success) {
      const template = fs.readFileSync(join(import.meta.dirname, "models_template.gotmpl"), "utf8");
      const lines = [
        `FROM ${await download()}`,
        `TEMPLATE """${template}"""`,
        "PARAMETER stop <|im_end|>",
        "PARAMETER repeat_penalty 1",
        "PARAMETER num_thread 1",
      ];
      fs.writeFileSync(join(CACHE, "Modelfile"), lines.join("\n"));
      assert.ok((await ollama("create", "small", "-f", join(CACHE, "Modelfile"))).success);
    }
    return /^FROM (.+)/m.exec(new TextDecoder().decode((await ollama("show", "small", "--modelfile")).stdout))[1];
  };
  return { ...server, gguf };
}

/** A round trip through the executable. The image goes only to a server that can tell that the model is blind. */
async function roundTrip(origin, format, withImage) {
  using box = scratch({ "dot.png": Uint8Array.fromBase64(PNG) });
  box.settings({ max_tokens: 8, temperature: 0, effort: "none", context_window: 4096, fallback_model: false });
  const added = await box.run(["provider", "add", "live", "--base-url", origin, "--format", format]);
  assert.equal(added.code, 0, added.stderr);
  const { json, stderr } = await task(box, [
    "--tools",
    "read_file",
    "--max-turns",
    "1",
    ...withImage ? ["--image", "dot.png"] : [],
  ]);
  assert.ok(json.stop_reason !== "error" && json.usage.completion_tokens > 0, stderr);
  if (withImage) assert.match(stderr, /cannot see images/);
  console.log(`${format} answered ${JSON.stringify(json.result)}`);
}

/** A model this small makes a call only after it has been shown some. */
async function toolCall(origin, format) {
  const url = format === "ollama" ? origin : `${origin}/v1`;
  const chat = conversation({ url, format }, {
    model: "small",
    maxTokens: 40,
    contextWindow: 4096,
    temperature: 0,
    effort: "none",
  });
  const ask = (door) => ({ role: "user", text: `Get the code of the ${door} door.` });
  const example = (door, id) => [
    ask(door),
    { role: "assistant", text: "", calls: [{ id, wireId: id, name: "get_code", args: JSON.stringify({ door }) }] },
    { role: "tool", callId: id, name: "get_code", text: "1", isError: false },
  ];
  const parameters = { type: "object", properties: { door: { type: "string" } }, required: ["door"] };
  chat.context.tools = [{ name: "get_code", description: "Looks up the code of a door.", parameters }];
  chat.context.messages = [...example("back", "aaaaaaaaa"), ...example("side", "bbbbbbbbb"), ask("front")];
  const { text, calls: [call] } = await chat.reply();
  console.log(
    `${format} ${call ? `called ${call.name} ${call.args}` : `made no call, and said ${JSON.stringify(text)}`}`,
  );
  assert.deepEqual(call && [call.name, JSON.parse(call.args)], ["get_code", { door: "front" }]);
}

async function overflows(url, format) {
  const chat = conversation({ url, format }, { model: "small", contextWindow: 4096 });
  chat.context.messages[0].text = "word ".repeat(6000);
  await assert.rejects(chat.reply(), ({ failure }) => failure.kind === "overflow");
}

test("ollama serves a real model in four formats", ["ollama"], async () => {
  await using server = await startOllama();
  await server.gguf();
  for (const format of ["ollama", "chat", "responses", "anthropic"]) {
    await roundTrip(server.origin, format, format === "ollama");
    await toolCall(server.origin, format);
  }
  await overflows(server.origin, "ollama");
});

test("llama-server serves a real model in three formats", ["ollama", "llama-server"], async () => {
  await using ollama = await startOllama();
  const model = await ollama.gguf(), template = join(import.meta.dirname, "models_template.jinja");
  const flags = "--alias small --host 127.0.0.1 -c 4096 -np 1 -t 1 --jinja".split(" ");
  await using server = await startServer("llama-server", "/health", (port) => (
    { args: ["-m", model, "--port", port, ...flags, "--chat-template-file", template] }
  ));
  for (const format of ["chat", "responses", "anthropic"]) await roundTrip(server.origin, format, true);
  for (const format of ["chat", "responses", "anthropic"]) await toolCall(server.origin, format);
  await overflows(`${server.origin}/v1`, "chat");
});
