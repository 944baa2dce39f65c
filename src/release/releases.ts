// Reads a repository's releases. They are plain files, so this needs no API, no token and has no rate limit:
//
//   releases/latest/download/VERSION      the latest version
//   releases/download/vX.Y.Z/SHA256SUMS   a checksum for each executable beside it

import { messageOf, UserError } from "../protocol/errors.ts";
import { oneLine } from "../text/printable.ts";

const MAX_LIST_BYTES = 64 * 1024;
const STALL_SECONDS = 30;

export async function download(url: string, maxBytes: number): Promise<Uint8Array<ArrayBuffer>> {
  const stop = new AbortController();
  // A slow line may take as long as it likes, so long as something arrives.
  const watch = () =>
    setTimeout(() => stop.abort(new Error(`nothing came for ${STALL_SECONDS} s`)), STALL_SECONDS * 1000);
  let timer = watch();
  try {
    const response = await fetch(url, { signal: stop.signal });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    if (url.startsWith("https:") && !response.url.startsWith("https:")) throw new Error("it redirects to plain http");
    const chunks = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      if ((size += chunk.length) > maxBytes) throw new Error(`it is over the limit of ${maxBytes} bytes`);
      chunks.push(chunk);
      clearTimeout(timer);
      timer = watch();
    }
    return await new Blob(chunks).bytes();
  } catch (error) {
    throw new UserError(`Cannot download ${url}: ${messageOf(error)}.`, 1);
  } finally {
    clearTimeout(timer);
    stop.abort();
  }
}

export async function downloadText(url: string): Promise<string> {
  return new TextDecoder().decode(await download(url, MAX_LIST_BYTES));
}

export const releaseUrl = (repository: string, version: string, file: string) =>
  `${repository}/releases/download/v${version}/${file}`;

const VERSION_SHAPE = /^\d+\.\d+\.\d+$/;

export async function latestVersion(repository: string): Promise<string> {
  const url = `${repository}/releases/latest/download/VERSION`;
  const version = (await downloadText(url)).trim();
  if (VERSION_SHAPE.test(version)) return version;
  throw new UserError(`${url} should hold a version, but holds "${oneLine(version, 40)}".`, 1);
}

/** A release is newer than its own pre-releases, such as `1.2.0-rc.1`. */
export function isNewer(release: string, current: string): boolean {
  if (!VERSION_SHAPE.test(release)) return false;
  const order = release.localeCompare(current.split("-")[0]!, "en", { numeric: true });
  return order > 0 || order === 0 && current.includes("-");
}
