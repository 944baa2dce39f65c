// One HTTP exchange with a model's server.

import { after } from "../../platform/timer.ts";
import { urlOf } from "./address.ts";
import { type Endpoint, httpError, ModelError, networkError } from "./errors.ts";
import { watchdog } from "./timeouts.ts";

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

const MAX_ERROR_CHARS = 64 * 1024;
const MAX_TEXT_CHARS = 32 * 1024 * 1024;

/** Throws a `ModelError`, or the signal's reason. */
export async function exchange(endpoint: Endpoint, request: Exchange): Promise<void> {
  const { path, body, signal, onBytes, isWhole } = request, { baseUrl, quirks } = endpoint;
  signal?.throwIfAborted();
  const stop = new AbortController(), cancel = () => stop.abort(signal!.reason);
  signal?.addEventListener("abort", cancel);
  const watch = watchdog(endpoint, (error) => stop.abort(error));
  const failed = (error: unknown): never => {
    throw stop.signal.aborted ? stop.signal.reason : networkError(endpoint, error);
  };

  try {
    const response = await fetch(urlOf(baseUrl, path), {
      method: body ? "POST" : "GET",
      headers: { "content-type": "application/json", "user-agent": "hubble", ...request.headers, ...quirks?.headers },
      body,
      // A redirect would take the key and the conversation somewhere that the user did not name.
      redirect: "manual",
      signal: stop.signal,
    }).catch(failed);
    watch.connected();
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
      watch.heard(isWhole?.());
    }
    if (isError) throw httpError(endpoint, response.status, errorText.slice(0, MAX_ERROR_CHARS), response.headers);
  } catch (error) {
    stop.abort();
    if (signal?.aborted || !isWhole?.() || (error instanceof ModelError && error.refusal)) throw error;
  } finally {
    watch.end();
    signal?.removeEventListener("abort", cancel);
  }
}

/** A response that is read to its end leaves its connection for the next. One that a server holds open is dropped. */
function letGo(reader: ReadableStreamDefaultReader): void {
  const drop = () => reader.cancel().catch(() => {});
  after(0.2, drop);
  reader.read().then(drop, drop);
}

/** The text of a small response that a server should have at hand. */
export async function fetchText(endpoint: Endpoint, request: Omit<Exchange, "onBytes">): Promise<string> {
  const decoder = new TextDecoder(), quirks = { ...endpoint.quirks, first_byte_timeout: 20, idle_timeout: 20 };
  let text = "";
  const onBytes = (bytes: Uint8Array) => (text += decoder.decode(bytes, { stream: true })).length > MAX_TEXT_CHARS;
  await exchange({ ...endpoint, quirks }, { ...request, onBytes });
  return text;
}
