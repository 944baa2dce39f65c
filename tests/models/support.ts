import fs from "node:fs";
import { join } from "node:path";
import { openModel } from "../../src/core/providers/mod.ts";
import { KEY } from "./servers/mod.ts";

export const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

export const TOOLS = ["read_file", "grep"].map((name) => ({
  name,
  description: "A tool.",
  parameters: { type: "object" },
}));

/** Runs one headless task, and parses its result. */
export async function task(box, args = [], env = {}) {
  const run = await box.run(["-p", "Do the task.", "--output-format", "json", ...args], { env });
  return { ...run, json: JSON.parse(run.stdout) };
}

/** Saves servers as providers, by name, without starting Hubble. They must need no key. */
export function saveProviders(box, servers) {
  const entries = Object.entries(servers).map((
    [name, { url, format }],
  ) => [name, { base_url: url, format, model: "m" }]);
  box.write(join(box.state, "providers.json"), Object.fromEntries(entries));
}

/** A conversation with a server through `openModel`, in this process. */
export function conversation({ url, format = "chat" }, changes = {}) {
  const target = { provider: "p", model: "m", format, baseUrl: url, apiKey: KEY, contextWindow: 100_000, ...changes };
  const model = openModel(target), events = [];
  const context = { system: "Be brief.", tools: TOOLS, messages: [{ role: "user", text: "Hello." }] };
  return {
    context,
    events,
    notices: () => events.filter(({ type }) => type === "notice").map(({ message }) => message).join("\n"),
    /** Gets a reply, and adds it to the history with a result for each call. */
    async reply(signal = new AbortController().signal) {
      const reply = await model.reply(context, { signal, report: (event) => events.push(event) });
      const results = reply.calls.map(({ id, name }) => ({
        role: "tool",
        callId: id,
        name,
        text: "result",
        isError: false,
      }));
      context.messages.push(reply, ...results);
      return reply;
    },
  };
}

/** A loopback server that answers with `handle`. */
export function serve(handle) {
  const stop = new AbortController();
  const { addr } = Deno.serve({ hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} }, handle);
  return { url: `http://127.0.0.1:${addr.port}/v1`, [Symbol.dispose]: () => stop.abort() };
}

/** The URL of a port that was free a moment ago. */
export function deadUrl() {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return `http://127.0.0.1:${listener.addr.port}/v1`;
}

export function filesHolding(folder, text) {
  const paths = fs.readdirSync(folder, { recursive: true }).map((path) => join(folder, path));
  return paths.filter((path) => fs.statSync(path).isFile() && fs.readFileSync(path).includes(text));
}
