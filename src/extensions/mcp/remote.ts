// Reaching a server by URL: Streamable HTTP, or the older HTTP+SSE where that is refused. The SDK's transports follow
// no redirect to another origin, so headers and tokens go to the configured one alone.

// @ts-types="@modelcontextprotocol/sdk/client/sse"
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
// @ts-types="@modelcontextprotocol/sdk/client/streamableHttp"
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { FetchLike, Transport } from "@modelcontextprotocol/sdk/shared/transport";
// @ts-types="@modelcontextprotocol/sdk/types"
import { ErrorCode } from "@modelcontextprotocol/sdk/types.js";
import type { McpServerSettings } from "../../config/settings.ts";
import { BROKE_OFF, HttpFailure } from "./failures.ts";
import { MAX_MESSAGE_BYTES, TOO_LARGE } from "./limits.ts";
import type { Account } from "./oauth/account.ts";

export interface Remote {
  account: Account;
  settings: McpServerSettings;
  onFault(cause: string): void;
}

/** Resolves to the kind of transport on which `connect` succeeded. */
export async function connectRemote(
  { account, settings, onFault }: Remote,
  connect: (transport: Transport) => Promise<void>,
): Promise<"http" | "sse"> {
  const { transport = "auto" } = settings;
  // The SSE transport hides why a fetch failed, and its own failure says less than the first transport's.
  let cause: unknown;
  const fetch: FetchLike = async (url, init) => {
    const response = await account.fetch(url, init).catch((error) => Promise.reject(cause = error));
    if (init?.method !== "POST" || response.status !== 200 || !response.body) return response;
    return new Response(ReadableStream.from(watched(response, String(init.body), onFault)), response);
  };
  const options = { fetch, requestInit: { headers: settings.headers } };

  if (transport !== "sse") {
    try {
      await connect(new StreamableHTTPClientTransport(account.url, options));
      return "http";
    } catch (error) {
      const status = error instanceof HttpFailure ? error.status : 0;
      if (transport === "http" || status < 400 || status >= 500) throw error;
      cause = error;
    }
  }
  await connect(new SSEClientTransport(account.url, options)).catch((error) => Promise.reject(cause ?? error));
  return "sse";
}

/** The body of an answer, held to the size limit. The SDK would wait out its timeout if it broke off, so that is told. */
async function* watched({ body, headers }: Response, request: string, onFault: Remote["onFault"]) {
  const isEvents = headers.get("content-type")?.includes("text/event-stream"), decoder = new TextDecoder();
  let size = 0, canResume = false;
  try {
    for await (const bytes of body!) {
      size += bytes.length;
      if (size > MAX_MESSAGE_BYTES) return onFault(TOO_LARGE);
      if (isEvents) canResume ||= /^id:/m.test(decoder.decode(bytes));
      yield bytes;
    }
  } catch (error) {
    if (!isEvents || canResume) throw error;
  }
  if (!isEvents || canResume) return;
  // If the real answer came first, the SDK drops this one.
  const error = { code: ErrorCode.ConnectionClosed, message: BROKE_OFF };
  yield new TextEncoder().encode(
    `\n\ndata: ${JSON.stringify({ jsonrpc: "2.0", id: JSON.parse(request).id, error })}\n\n`,
  );
}
