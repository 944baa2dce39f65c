// The only way out of a sandbox's network. It stops connections and DNS look-ups for hosts that the gate has not
// allowed. It does not look inside a connection, so it cannot stop data going to an allowed host, or to another site
// that the same server answers for.

import { canonicalHost, hostAndPort } from "../../gate/domains.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { SandboxOptions } from "../sandbox.ts";
import { within } from "../spawn.ts";
import { close, readHead, splice, writeAll } from "./wire.ts";

const MAX_CONNECTIONS = 400, MAX_REFUSALS = 5;

interface Request {
  host: string;
  port: number;
  /** What to tell the client, and the server, once they are connected. */
  toClient: string;
  toServer: string;
}

/** `TUNNEL` is the bridge's: a `CONNECT` for a client that knows nothing of proxies. */
export function parseRequest([first = "", ...headers]: string[]): Request | null {
  const [method, target = "", version] = first.split(" "), isTunnel = method === "CONNECT" || method === "TUNNEL";
  if (isTunnel && !/^[^/@\\?#]+:\d+$/.test(target)) return null;
  const url = URL.parse(isTunnel ? `http://${target}` : target), host = url && canonicalHost(url.hostname);
  if (!host || url.protocol !== "http:" || url.port === "0") return null;
  const to = { host, port: Number(url.port || 80) };
  if (isTunnel) return { ...to, toClient: method === "CONNECT" ? "HTTP/1.1 200 OK\r\n\r\n" : "", toServer: "" };
  // The client's next request may be for another host, so it must come on a new connection.
  const connection = headers.some((line) => /^upgrade:/i.test(line)) ? "Upgrade" : "close";
  const kept = headers.filter((line) => !/^(host|connection|keep-alive|proxy-[\w-]+):/i.test(line));
  const head = [`${method} ${url.pathname}${url.search} ${version}`, `Host: ${url.host}`, `Connection: ${connection}`];
  return { ...to, toClient: "", toServer: [...head, ...kept, "", ""].join("\r\n") };
}

const reply = (status: string, text: string) =>
  new TextEncoder().encode(
    `HTTP/1.1 ${status}\r\nContent-Type: text/plain; charset=utf-8\r\nConnection: close\r\n\r\n${text}\n`,
  );

export class EgressProxy implements Disposable {
  /** Resolves when a bridge has called in. */
  readonly bridged: Promise<Deno.Conn>;
  #onBridge: (orders: Deno.Conn) => void;
  #open = new Set<{ close(): void }>();

  #refusals = new Set<string>();
  #awaited = new Map<string, (connection: Deno.Conn | null) => void>();
  #exposed = new Map<number, number>();

  constructor(listener: Deno.Listener, private readonly options: SandboxOptions) {
    ({ promise: this.bridged, resolve: this.#onBridge } = Promise.withResolvers<Deno.Conn>());
    this.#accept(listener, (connection) => this.#serve(connection));
  }

  /** What has been refused since the last call, worded for the model. */
  takeRefusals(): string[] {
    const refusals = [...this.#refusals];
    this.#refusals.clear();

    return refusals;
  }

  /** Opens a port behind the bridge on the host's loopback, under the same number if that is free. */
  async expose(port: number): Promise<number> {
    const probe = await this.#dialIn(port);
    if (!probe) throw new Error(`Nothing listens on port ${port} in the sandbox. Start the server first.`);
    close(probe);
    if (!this.#exposed.has(port)) {
      let listener;
      try {
        listener = Deno.listen({ hostname: "127.0.0.1", port });
      } catch {
        listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
      }
      this.#exposed.set(port, listener.addr.port);
      this.#accept(listener, async (outer) => {
        const inner = await this.#dialIn(port);
        if (inner) await splice(outer, inner);
      });
    }
    return this.#exposed.get(port)!;
  }

  [Symbol.dispose](): void {
    this.#open.forEach(close);
  }

  /** `serve` resolves to "kept" if the connection lives on in other hands. */
  async #accept(listener: Deno.Listener, serve: (connection: Deno.Conn) => Promise<"kept" | void>): Promise<void> {
    this.#open.add(listener);
    try {
      for await (const connection of listener) {
        const served = this.#open.add(connection).size > MAX_CONNECTIONS ? Promise.resolve() : serve(connection);
        served.catch(() => {}).then((outcome) => {
          if (outcome !== "kept") close(connection);
          this.#open.delete(connection);
        });
      }
    } catch { /* Closed, or out of descriptors: either way nothing more gets out. */ }
  }

  /** The bridge calls back. Were it the other way round, a command could swap its socket for a link to the host's. */
  async #dialIn(port: number): Promise<Deno.Conn | null | undefined> {
    const id = crypto.randomUUID(), answer = new Promise<Deno.Conn | null>((resolve) => this.#awaited.set(id, resolve));
    const ordered = this.bridged.then((orders) => writeAll(orders, `${id} ${port}\n`)).then(() => answer, () => null);
    return await within(5000, ordered).finally(() => this.#awaited.delete(id));
  }

  async #serve(client: Deno.Conn): Promise<"kept" | void> {
    const head = await readHead(client), [verb, id = ""] = head?.lines[0]?.split(" ") ?? [];
    if (verb === "ORDERS") {
      this.#onBridge(client);
      return void await client.read(new Uint8Array(1));
    }
    if (verb === "REFUSE") return this.#awaited.get(id)?.(null);
    if (verb === "ANSWER" && this.#awaited.has(id)) {
      await writeAll(client, "\n");
      this.#awaited.get(id)?.(client);
      return "kept";
    }
    const request = head && parseRequest(head.lines);
    if (!request) {
      return writeAll(client, reply("400 Bad Request", "Hubble's proxy takes CONNECT and http:// requests."));
    }
    const target = hostAndPort(request.host, request.port);
    const server = await this.#connect(request).catch((error) => new Error(messageOf(error)));
    if (server instanceof Error) {
      return writeAll(client, reply("502 Bad Gateway", `Cannot reach ${target}: ${server.message}`));
    }
    if (typeof server === "string") {
      const refusal = `The sandbox blocked a connection to ${target}. ${server}`;
      if (this.#refusals.size < MAX_REFUSALS) this.#refusals.add(refusal);
      return writeAll(client, reply("403 Forbidden", refusal));
    }
    await Promise.all([writeAll(client, request.toClient), writeAll(server, request.toServer + head.rest)])
      .then(() => splice(client, server), () => close(server));
  }

  /** The gate comes first, since a look-up alone would carry the name out. */
  async #connect({ host, port }: Request): Promise<Deno.Conn | string> {
    const refusal = await this.options.checkConnection(host, port);
    return refusal ?? (await import("./connect.ts")).connectOut(host, port, this.options.policy.sandbox.allowedDomains);
  }
}
