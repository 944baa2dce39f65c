import type { Effect } from "../protocol/policy.ts";
import { oneLine } from "../text/printable.ts";

const MAX_URL_CHARS = 4000;

/** A URL that may be fetched. `base` is the page that redirected to it. */
export function parseWebUrl(text: string, base?: URL): URL {
  const lacksScheme = !base && /^[\w.-]+(:\d+)?(\/|$)/.test(text);
  const url = URL.parse(lacksScheme ? `https://${text}` : text, base);
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error(`"${oneLine(text)}" is not an http or https URL.`);
  // In an approval, `https://trusted.example@other.example` reads as the wrong host.
  if (url.username || url.password) {
    throw new Error("A URL with a user name or password is not fetched. Leave them out.");
  }
  if (url.href.length > MAX_URL_CHARS) throw new Error(`The URL is over the limit of ${MAX_URL_CHARS} characters.`);
  url.hash = "";
  return url;
}

export function connectionTo(url: URL): Extract<Effect, { kind: "connect" }> {
  const port = Number(url.port || (url.protocol === "https:" ? 443 : 80));
  return { kind: "connect", host: url.hostname.replace(/^\[|\]$/g, ""), port, via: "web", url: url.href };
}
