// Fetches a page for the model. Each redirect goes before the gate and each resolved address is judged. No cookie or
// credential is sent. It does not stop the model from putting data in a URL on a host that is allowed.

import { namedHosts } from "../gate/judge_connection.ts";
import type { Policy } from "../protocol/policy.ts";
import type { ToolContext, ToolResult } from "../tools/tool.ts";
import { download, MAX_BYTES } from "./download.ts";
import { readableText } from "./readable.ts";
import { markUntrusted } from "./untrusted.ts";
import { connectionTo, parseWebUrl } from "./url.ts";

const MAX_REDIRECTS = 10;
const PAGE_CHARS = 20_000;
const ERROR_CHARS = 1_000;

interface Page {
  /** After redirects. */
  url: URL;
  status: number;
  text: string;
  isCut: boolean;
}

type Context = Pick<ToolContext, "policy" | "permit" | "signal">;

/** The last page fetched under each policy, so that reading on continues the same text and costs no request. */
const lastPages = new WeakMap<Policy, { asked: string; page: Page }>();

async function load(url: URL, { policy, permit, signal }: Context): Promise<Page> {
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const { status, location, contentType, bytes, isCut } = await download(
      url,
      namedHosts("web_fetch", policy),
      signal,
    );
    if (!location) return { url, status, isCut, text: readableText(bytes, contentType, url) };
    url = parseWebUrl(location, url);
    const refusal = await permit(connectionTo(url));
    if (refusal) throw new Error(`The page redirects to ${url.origin}, which was refused: ${refusal}`);
  }
  throw new Error(`The page redirects more than ${MAX_REDIRECTS} times. Try another URL.`);
}

export async function fetchPage(asked: URL, offset: number, context: Context): Promise<ToolResult> {
  const last = lastPages.get(context.policy);
  const page = offset > 0 && last?.asked === asked.href ? last.page : await load(asked, context);
  const { url, status, text, isCut } = page;
  if (status >= 300) {
    return { text: `${asked} answered HTTP ${status}.\n${markUntrusted(text.slice(0, ERROR_CHARS))}`, isError: true };
  }
  lastPages.set(context.policy, { asked: asked.href, page });
  if (text === "") return { text: `${asked} has no readable text. It may need JavaScript, which is not run.` };
  if (offset >= text.length) throw new Error(`The page has only ${text.length} characters. Use a smaller offset.`);

  let end = Math.min(offset + PAGE_CHARS, text.length);
  if (text.codePointAt(end - 1)! > 0xffff) end++;
  const source = url.href === asked.href ? "" : `Redirected to ${url}\n\n`;
  const lines = [markUntrusted(source + text.slice(offset, end))];
  if (end < text.length) lines.push(`Characters ${offset}-${end} of ${text.length}. For more, use offset ${end}.`);
  else if (isCut) lines.push(`The rest is missing: only the first ${MAX_BYTES / 2 ** 20} MB were downloaded.`);
  return { text: lines.join("\n") };
}
