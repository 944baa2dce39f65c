// Reaching a server by URL: Streamable HTTP, or the older HTTP+SSE where that is refused. The SDK's transports follow
// no redirect to another origin, so headers and tokens go to the configured one alone.

// @ts-types="@modelcontextprotocol/sdk/client/sse"
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
// @ts-types="@modelcontextprotocol/sdk/client/streamableHttp"
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { FetchLike, Transport } from "@modelcontextprotocol/sdk/shared/transport";
import type { McpServerSettings } from "../../config/settings.ts";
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
  const fetch: FetchLike = async (url, init) => {
    const response = await account.fetch(url, init);
    return init?.method === "POST" ? bounded(response, onFault) : response;
  };
  const options = { fetch, requestInit: { headers: settings.headers } };
  let refusal: unknown;
  if (transport !== "sse") {
    try {
      await connect(new StreamableHTTPClientTransport(account.url, options));
      return "http";
    } catch (error) {
      const status = error instanceof StreamableHTTPError ? error.code ?? 0 : 0;
      if (transport === "http" || status < 400 || status >= 500) throw error;
      refusal = error;
    }
  }
  await connect(new SSEClientTransport(account.url, options)).catch((error) => Promise.reject(refusal ?? error));
  return "sse";
}

function bounded(response: Response, onFault: Remote["onFault"]): Response {
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(bytes, controller) {
      size += bytes.length;
      if (size <= MAX_MESSAGE_BYTES) return controller.enqueue(bytes);
      controller.error(new Error(TOO_LARGE));
      onFault(TOO_LARGE);
    },
  });
  return response.body && response.status !== 204
    ? new Response(response.body.pipeThrough(counter), response)
    : response;
}

/** Whether the server has forgotten this client, and so did not act on the request. */
export function isSessionGone(error: unknown): boolean {
  if (!(error instanceof StreamableHTTPError)) return false;
  // The specification says 404, but the example that many servers copied says 400.
  return error.code === 404 || (error.code === 400 && /session/i.test(error.message));
}
