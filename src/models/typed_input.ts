// URLs and keys as people type and paste them.

import { UserError } from "../protocol/errors.ts";
import type { WireFormat } from "../protocol/model.ts";

const unquoted = (text: string) => text.replace(/^[\s"'`‘’“”<\u200b]+|[\s"'`‘’“”>\u200b]+$/g, "");

const API_PATH = /\/(chat\/completions|completions|responses|messages|models|api\/(chat|tags|generate))$/;

/** `what` names where the URL came from. Errors do not repeat it, since a key may have been pasted in its place. */
export function cleanBaseUrl(typed: string, format: WireFormat, what: string): string {
  const text = unquoted(typed).replace(/^:/, "127.0.0.1:"), hasScheme = /^[a-z][a-z\d+]*:\/\//i.test(text);
  const isNear = /^(localhost|[\d.]+|\[.*\])(\/|$)|^[^/]*:\d+(\/|$)/.test(text);
  const url = URL.parse(hasScheme ? text : `${isNear || format === "ollama" ? "http" : "https"}://${text}`);
  const isHost = hasScheme || isNear || format === "ollama" || url?.hostname.includes(".");
  if (!url || !isHost || !/^https?:$/.test(url.protocol)) {
    throw new UserError(`${what} is not an http or https URL. It should look like https://api.example.com/v1.`);
  }
  if (url.username || url.password) {
    throw new UserError(
      `${what} holds a user name or password. Take it out, and give it as the key or in model_quirks headers.`,
    );
  }
  // These mean "listen everywhere" to a server. OLLAMA_HOST serves both it and its clients.
  if (url.hostname === "0.0.0.0" || url.hostname === "[::]") url.hostname = "127.0.0.1";
  if (format === "ollama" && !hasScheme && !/:\d+(\/|$)/.test(text)) url.port = "11434";
  let path = url.pathname.replace(/\/+/g, "/").replace(/\/$/, "").replace(API_PATH, "").replace(/(\/v1)+$/, "/v1");
  if (format === "ollama") path = path.replace(/\/(v1|api)$/, "");
  else if (!path || (format === "anthropic" && !path.endsWith("/v1"))) path += format === "gemini" ? "/v1beta" : "/v1";
  return url.origin + path + url.search;
}

/** Undefined for an empty one. `what` names where the key came from. */
export function cleanKey(typed: string | undefined, what: string): string | undefined {
  const key = unquoted(unquoted(typed ?? "").replace(/^(Bearer\s+|(export\s+)?[A-Z_]+_KEY\s*=)/, ""));
  if (/[^\x21-\x7e]/.test(key)) {
    throw new UserError(`${what} has a space, line break or unusual character in it. Copy the whole key again.`);
  }
  return key || undefined;
}

/** The API for a bare URL. On Ollama's port that is its own, since its Chat Completions drops what does not fit. */
export function bestApiAt(baseUrl: string): { format: WireFormat; baseUrl: string } {
  return baseUrl.endsWith(":11434/v1")
    ? { format: "ollama", baseUrl: new URL(baseUrl).origin }
    : { format: "chat", baseUrl };
}
