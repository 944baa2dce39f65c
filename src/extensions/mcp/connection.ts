// One conversation with a server, on the SDK's client. The SDK is slow to load, so this file is imported at first use.

// @ts-types="@modelcontextprotocol/sdk/client/index"
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
// @ts-types="@modelcontextprotocol/sdk/client/sse"
import { SseError } from "@modelcontextprotocol/sdk/client/sse.js";
// @ts-types="@modelcontextprotocol/sdk/client/streamableHttp"
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport";
// @ts-types="@modelcontextprotocol/sdk/types"
import {
  ErrorCode,
  McpError,
  PromptListChangedNotificationSchema,
  ResultSchema,
  ToolListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/cfworker";
import { VERSION } from "../../platform/self.ts";
import { within } from "../../sandbox/spawn.ts";
import { BROKE_OFF, HttpFailure, Refusal } from "./failures.ts";
import { MAX_LISTED } from "./limits.ts";

export { connectRemote } from "./remote.ts";

export interface RequestOptions {
  signal?: AbortSignal;
  onProgress?(text: string): void;
}

export interface Listeners {
  onListChanged(): void;
  /** The server is gone. */
  onFault(cause: string): void;
}

export class Connection {
  #client!: Client;
  #isChecking = false;

  constructor(private readonly seconds: number, private readonly listeners: Listeners) {}

  /** May be tried again with another transport. */
  async open(transport: Transport): Promise<void> {
    // Sampling, elicitation and roots are not declared, so a server can ask nothing of Hubble or its user.
    const client = this.#client = new Client({ name: "hubble", version: VERSION }, {
      jsonSchemaValidator: new CfWorkerJsonSchemaValidator(),
    });
    client.setNotificationHandler(ToolListChangedNotificationSchema, this.listeners.onListChanged);
    client.setNotificationHandler(PromptListChangedNotificationSchema, this.listeners.onListChanged);
    try {
      // The SDK's own timeout does not cover the wait for an SSE stream's first event.
      const timeout = this.seconds * 1000;
      const done = await within(timeout, client.connect(transport, { timeout }).then(() => true));
      if (!done) throw new McpError(ErrorCode.RequestTimeout, "", { timeout });
    } catch (error) {
      void client.close();
      throw this.#explain(error);
    }
    client.onclose = () => this.listeners.onFault("it closed the connection");
    client.onerror = (error) => void this.#check(error);
  }

  offers(kind: "tools" | "prompts" | "resources"): boolean {
    return this.#client.getServerCapabilities()?.[kind] !== undefined;
  }

  /** The result is unchecked, so that one odd item does not cost the rest. */
  async request(method: string, params: Record<string, unknown>, options: RequestOptions = {}) {
    const { signal, onProgress } = options;
    signal?.throwIfAborted();
    // The SDK never stops listening to a signal, and would cancel finished requests when the turn's fires.
    const own = new AbortController(), cancel = () => own.abort("Cancelled by the user.");
    signal?.addEventListener("abort", cancel);
    try {
      return await this.#client.request({ method, params }, ResultSchema, {
        signal: own.signal,
        timeout: this.seconds * 1000,
        resetTimeoutOnProgress: true,
        onprogress: onProgress &&
          (({ progress, total, message }) => onProgress(message ?? (total ? `${progress}/${total}` : `${progress}`))),
      });
    } catch (error) {
      signal?.throwIfAborted();
      throw this.#explain(error);
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  }

  /** Every page of a list. `key` names the items in a page. */
  async list(method: string, key: string, signal?: AbortSignal): Promise<unknown[]> {
    const items: unknown[] = [], seen = new Set<unknown>();
    let cursor: unknown;
    // The last page leads back to no cursor, which was the first one seen.
    while (!seen.has(cursor)) {
      seen.add(cursor);
      const page = await this.request(method, cursor ? { cursor } : {}, { signal }).catch((error) => {
        if (error instanceof Refusal && error.isUnknownMethod) return { [key]: [], nextCursor: undefined };
        throw error;
      });
      const listed = page[key];
      if (!Array.isArray(listed)) throw new Error(`its answer to ${method} has no list of ${key}`);
      if (Math.max(items.length + listed.length, seen.size) > MAX_LISTED) {
        throw new Error(`its list of ${key} is over the limit of ${MAX_LISTED}`);
      }
      items.push(...listed);
      cursor = page.nextCursor || undefined;
    }
    return items;
  }

  /** `politely` first tells an HTTP server that it may forget the session. */
  async close(politely: boolean): Promise<void> {
    const transport = this.#client?.transport;
    if (politely && transport instanceof StreamableHTTPClientTransport) {
      await within(500, transport.terminateSession().catch(() => {}));
    }
    await transport?.close();
  }

  /** Over HTTP a server's death is only an error on some stream, and a call in flight would wait out its timeout. */
  async #check(error: Error): Promise<void> {
    if (error instanceof SseError) return this.listeners.onFault("it closed the connection");
    if (this.#isChecking || !/^SSE stream disconnected|^Failed to reconnect/.test(error.message)) return;
    this.#isChecking = true;
    await this.#client.ping().catch((error) => {
      if (!(error instanceof McpError)) this.listeners.onFault("it went away or restarted");
    });
    this.#isChecking = false;
  }

  #explain(error: unknown): unknown {
    if (error instanceof McpError) {
      if (error.code === ErrorCode.RequestTimeout) return new Error(`it did not answer within ${this.seconds} s`);
      const message = error.message.replace(/^(MCP error -?\d+: )+/, "");
      return message === BROKE_OFF ? new Error(message) : new Refusal(message, error.code === ErrorCode.MethodNotFound);
    }
    if (error instanceof StreamableHTTPError) {
      const said = error.message.replace(/^Streamable HTTP error: (Error POSTing to endpoint: )?/, "");
      const status = error.code ?? 0;
      return status > 0
        ? new HttpFailure(status, /^\s*</.test(said) ? "" : said)
        : new Error(`its answer is not MCP: ${said}`);
    }
    if (error instanceof SyntaxError || /ZodError/.test((error as Error).name)) {
      return new Error("its answer is not MCP");
    }
    return error;
  }
}
