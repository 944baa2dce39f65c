// Loopback servers for the five formats. Each plays a script, and refuses what its vendor's server refuses.

import { anthropic } from "./anthropic.ts";
import { chat } from "./chat.ts";
import { gemini } from "./gemini.ts";
import { ollama } from "./ollama.ts";
import { responses } from "./responses.ts";
import { Refusal, refuseIf } from "./wire.ts";

export const DIALECTS = { chat, responses, anthropic, gemini, ollama };
export const KEY = "key-0123456789abcdef";
export const USAGE = { prompt: 100, cached: 40, completion: 10 };

let ids = 0;

/** A turn is text or `{text?, reasoning?, calls?: [{name, args}], finish?: "length" | "none", size?}`. */
export function render(format, turn, request = {}, issued = new Map()) {
  const { text = "", reasoning = "", calls = [], finish, size = 7 } = typeof turn === "string" ? { text: turn } : turn;
  const pieces = (whole) => whole.match(new RegExp(`[^]{1,${size}}`, "gu")) ?? [];
  const wire = calls.map(({ name, args = {} }) => (
    { id: `call_${++ids}`, name, args: typeof args === "string" ? args : JSON.stringify(args) }
  ));
  const sign = (content) => {
    const signature = `sig${++ids}`;
    issued.set(signature, content);
    return signature;
  };
  return DIALECTS[format].render({ text, reasoning, calls: wire, finish, usage: USAGE, pieces, sign, request });
}

function checkStrings(_key, value) {
  refuseIf(typeof value === "string" && !value.isWellFormed(), "The request body is not valid JSON: no low surrogate");
  return value;
}

/**
 * `script` is a list of turns followed by "done", or a function of the request's body. A turn may also be a Response.
 * `options`: `models`, `key` (null for none), `vision`, and `tls` for `Deno.serve`.
 */
export function vendorServer(format, script = [], { models = ["m"], key = KEY, vision = true, tls } = {}) {
  const dialect = DIALECTS[format], issued = new Map(), stop = new AbortController();
  const self = { format, requests: [], texts: [], paths: [], keys: [], refusals: [] };
  const error = (status, message, headers?) => Response.json(dialect.error(status, message), { status, headers });

  async function handle(request) {
    const { pathname } = new URL(request.url), text = await request.text();
    self.paths.push(pathname);
    self.keys.push(dialect.keyOf(request.headers));
    const listed = dialect.list(pathname, models, vision);
    if (!listed && !dialect.path.test(pathname)) return new Response("404 page not found", { status: 404 });
    if (key && self.keys.at(-1) !== key) {
      return dialect.wrongKey?.() ?? error(401, `Incorrect API key: ${self.keys.at(-1)}`);
    }
    if (listed) return Response.json(listed);
    try {
      const body = JSON.parse(text, checkStrings),
        model = body.model ?? decodeURIComponent(dialect.path.exec(pathname)[1]);
      self.requests.push(body);
      self.texts.push(text);
      if (!models.includes(model)) return error(404, dialect.noModel(model));
      const seen = dialect.check(body, { issued, headers: request.headers });
      refuseIf(!vision && seen.images.length && format !== "ollama", "This model does not support image input");
      self.seen = seen;
      let turn = Array.isArray(script) ? script.shift() ?? "done" : script;
      if (typeof turn === "function") turn = await turn(body, model);
      return turn instanceof Response ? turn : new Response(render(format, turn, body, issued));
    } catch (thrown) {
      if (!(thrown instanceof Refusal)) throw thrown;
      self.refusals.push(thrown.message);
      return error(400, thrown.message);
    }
  }

  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {}, ...tls }, handle);
  const origin = tls ? `https://localhost:${server.addr.port}` : `http://127.0.0.1:${server.addr.port}`;
  return Object.assign(self, { origin, url: origin + dialect.base, error, [Symbol.dispose]: () => stop.abort() });
}

/** Runs `hubble provider add NAME` for a server. */
export async function addProvider(box, name, server, ...more) {
  const args = ["provider", "add", name, "--base-url", server.url, "--format", server.format, ...more];
  const run = await box.run(args, { stdin: KEY });
  if (run.code !== 0) throw new Error(run.stderr);
  return run;
}
