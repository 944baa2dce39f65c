// One HTTP exchange with a model's server, under three timeouts: to connect, for the first byte, and between bytes.

import { addressOf, urlOf } from "./address.ts";
import { type Endpoint, httpError, ModelError, networkError } from "./errors.ts";
import { duration } from "./waits.ts";

export interface Exchange {
  path: string;
  headers: Record<string, string>;
  /** Without one, the request is a GET. */
  body?: Uint8Array<ArrayBuffer> | string;
  signal?: AbortSignal;
  /** Takes each chunk of a successful response. True means that nothing more is needed. */
  onBytes(bytes: Uint8Array): boolean | void;
  /** Whether what has come would do. A connection that then breaks or falls silent is no failure. */
  isWhole?(): boolean;
}

const TIMEOUTS = { connect_timeout: 10, first_byte_timeout: 900, idle_timeout: 300 };
/** Seconds to wait for the token counts, which may follow a finished reply. */
const LINGER = 3;
const MAX_ERROR_CHARS = 64 * 1024;
const MAX_TEXT_CHARS = 32 * 1024 * 1024;

/**
 * `fetch` does not tell when it has connected, so a silent server is probed: directly, which a busy one still accepts,
 * and with a second request, which is the only way through a proxy.
 */
async function isReachable(baseUrl: string, seconds: number): Promise<boolean> {
  const { hostname, port } = addressOf(baseUrl);
  const soon = () => AbortSignal.timeout(seconds * 500);
  try {
    (await Deno.connect({ hostname: hostname.replace(/^\[|\]$/g, ""), port, signal: soon() })).close();
    return true;
  } catch {
    return fetch(baseUrl, { method: "HEAD", redirect: "manual", signal: soon() }).then(() => true, () => false);
  }
}

/** Throws a `ModelError`, or the signal's reason. */
export async function exchange(endpoint: Endpoint, request: Exchange): Promise<void> {
  const { path, body, signal, onBytes, isWhole } = request, { baseUrl, quirks } = endpoint;
  const limits = { ...TIMEOUTS, ...quirks }, { host } = new URL(baseUrl);
  signal?.throwIfAborted();
  const stop = new AbortController(), cancel = () => stop.abort(signal!.reason);
  signal?.addEventListener("abort", cancel);

  let hasAnswered = false, timer: ReturnType<typeof setTimeout> | undefined;
  const allow = (name: "first_byte_timeout" | "idle_timeout") => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      const remedy = `If it is just slow, raise ${name} in model_quirks.`;
      stop.abort(new ModelError("timeout", `${host} sent nothing for ${duration(limits[name])}. ${remedy}`));
    }, (isWhole?.() ? LINGER : limits[name]) * 1000);
  };
  const connecting = setTimeout(async () => {
    if (await isReachable(baseUrl, limits.connect_timeout / 2) || hasAnswered) return;
    const message = `Cannot connect to ${host} (no answer in ${duration(limits.connect_timeout)}).`;
    stop.abort(new ModelError("connection", `${message} Check the base URL, the network and HTTPS_PROXY.`));
  }, limits.connect_timeout * 500);
  const failed = (error: unknown): never => {
    throw stop.signal.aborted ? stop.signal.reason : networkError(endpoint, error);
  };

  try {
    allow("first_byte_timeout");
    const response = await fetch(urlOf(baseUrl, path), {
      method: body ? "POST" : "GET",
      headers: { "content-type": "application/json", "user-agent": "hubble", ...request.headers, ...quirks?.headers },
      body,
      // A redirect would take the key and the conversation somewhere that the user did not name.
      redirect: "manual",
      signal: stop.signal,
    }).catch(failed);
    hasAnswered = true;
    clearTimeout(connecting);
    const reader = response.body?.getReader();
    let isError = !response.ok, errorText = "";
    for (let isFirst = true; reader; isFirst = false) {
      const { value } = await reader.read().catch(failed);
      if (!value) break;
      if (isFirst) isError ||= /^\s*</.test(String.fromCharCode(...value.subarray(0, 16)));
      if (isError) errorText += new TextDecoder().decode(value);
      if (isError ? errorText.length > MAX_ERROR_CHARS : onBytes(value)) {
        letGo(reader);
        break;
      }
      allow("idle_timeout");
    }
    if (isError) throw httpError(endpoint, response.status, errorText.slice(0, MAX_ERROR_CHARS), response.headers);
  } catch (error) {
    stop.abort();
    if (signal?.aborted || !isWhole?.() || (error instanceof ModelError && error.refusal)) throw error;
  } finally {
    clearTimeout(timer);
    clearTimeout(connecting);
    signal?.removeEventListener("abort", cancel);
  }
}

/** A response that is read to its end leaves its connection for the next. One that a server holds open is dropped. */
function letGo(reader: ReadableStreamDefaultReader): void {
  const drop = () => reader.cancel().catch(() => {});
  const timer = setTimeout(drop, 200);
  reader.read().then(drop, drop).finally(() => clearTimeout(timer));
}

/** The text of a small response that a server should have at hand. */
export async function fetchText(endpoint: Endpoint, request: Omit<Exchange, "onBytes">): Promise<string> {
  const decoder = new TextDecoder(), quirks = { ...endpoint.quirks, first_byte_timeout: 20, idle_timeout: 20 };
  let text = "";
  const onBytes = (bytes: Uint8Array) => (text += decoder.decode(bytes, { stream: true })).length > MAX_TEXT_CHARS;
  await exchange({ ...endpoint, quirks }, { ...request, onBytes });
  return text;
}
