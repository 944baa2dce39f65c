// One GET to an address that has been judged. `fetch` cannot be told the address: it would look the name up again, and
// a hostile name server could answer differently the second time.

import { lookup } from "node:dns/promises";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { pipeline, type Readable } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { addressRefusal } from "../gate/addresses.ts";
import { VERSION } from "../platform/self.ts";
import { messageOf } from "../protocol/errors.ts";
import { connectionTo } from "./url.ts";

/** Counted after decompression. */
export const MAX_BYTES = 5 * 1024 * 1024;
const TIMEOUT_SECONDS = 30;

const HEADERS = {
  "user-agent": `Hubble/${VERSION}`,
  accept: "text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5",
  "accept-encoding": "gzip, br",
};

export interface Download {
  status: number;
  contentType: string;
  /** Where a redirect leads. Its body is not read. */
  location?: string;
  bytes: Uint8Array;
  isCut: boolean;
}

async function readBody(response: IncomingMessage): Promise<Pick<Download, "bytes" | "isCut">> {
  const encoding = response.headers["content-encoding"]?.toLowerCase() ?? "";
  const decoder = encoding === "br" ? createBrotliDecompress() : /gzip|deflate/.test(encoding) ? createUnzip() : null;
  // An error in either stream surfaces in the loop below.
  const body: Readable = decoder ? pipeline(response, decoder, () => {}) : response;
  const chunks = [];
  let size = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    if ((size += chunk.length) > MAX_BYTES) break;
  }
  return { bytes: await new Blob(chunks).slice(0, MAX_BYTES).bytes(), isCut: size > MAX_BYTES };
}

/** `named` are the hosts that the user has named, which may have loopback or private addresses. */
export async function download(url: URL, named: string[], cancel: AbortSignal): Promise<Download> {
  const { host, port } = connectionTo(url);
  const signal = AbortSignal.any([cancel, AbortSignal.timeout(TIMEOUT_SECONDS * 1000)]);
  const found = await lookup(host, { all: true }).catch(() => []);
  if (found.length === 0) throw new Error(`The host ${host} was not found. Check the URL.`);
  const refusals = found.map(({ address }) => addressRefusal(host, port, address, named));
  const addresses = found.filter((_, i) => refusals[i] === null);
  if (addresses.length === 0) throw new Error(`Refused: ${refusals[0]}`);
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const options = { agent: false, headers: HEADERS, signal, autoSelectFamily: true };
      const client = url.protocol === "https:" ? https : http;
      client.get(url, { ...options, lookup: (_name, _options, done) => done(null, addresses) }, resolve).on(
        "error",
        reject,
      );
    });
    const status = response.statusCode!, contentType = response.headers["content-type"] ?? "";
    const location = [301, 302, 303, 307, 308].includes(status) ? response.headers.location : undefined;
    if (!location) return { status, contentType, ...await readBody(response) };
    response.destroy();
    return { status, contentType, location, bytes: new Uint8Array(), isCut: false };
  } catch (error) {
    const cause = error instanceof AggregateError ? error.errors[0] : error;
    throw new Error(`Cannot fetch ${url}: ${signal.aborted ? `it took over ${TIMEOUT_SECONDS} s` : messageOf(cause)}.`);
  }
}
