// The scripted model. The time that it takes to read a request and make a reply lies outside every step.

import { type Asked, FORMATS, frames, type Reply, WIRES } from "./wire.ts";

export const ANSWER = "All-is-done.";

export interface Seen extends Asked {
  bytes: number;
  /** The last message with a tool's result, as JSON. */
  result: string;
}

/** `index` counts the requests that offer tools. Others, such as one for a title, get a word and are not counted. */
export type Script = (request: Seen, index: number) => Reply | Promise<Reply>;

export class Model implements AsyncDisposable {
  /** When each request had come in full, and when its reply began. */
  readonly arrivals: number[] = [];
  readonly #departures: number[] = [];
  readonly #server: Deno.HttpServer<Deno.NetAddr>;
  #fault?: unknown;

  constructor(private readonly script: Script) {
    this.#server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => this.#answer(request));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#server.shutdown();
  }

  get origin(): string {
    return `http://127.0.0.1:${this.#server.addr.port}`;
  }

  /** The milliseconds from each reply to the next request. */
  get steps(): number[] {
    return this.arrivals.slice(1).map((arrival, index) => arrival - this.#departures[index]!);
  }

  /** Throws what the script threw, if anything. */
  check(): void {
    if (this.#fault) throw this.#fault;
  }

  async #answer(request: Request): Promise<Response> {
    const bytes = await request.bytes(), arrival = performance.now();
    const { pathname } = new URL(request.url), format = FORMATS.find((name) => WIRES[name].path.test(pathname));
    if (!format || request.method !== "POST") return Response.json({ error: { message: "no path" } }, { status: 404 });
    const { read, isResult } = WIRES[format], asked = read(JSON.parse(new TextDecoder().decode(bytes)));
    const respond = (reply: Reply) =>
      new Response(new TextEncoder().encode(frames(format, reply).join("")), {
        headers: { "content-type": "text/event-stream" },
      });
    if (!asked.tools.length) return respond({ text: "Untitled" });

    const index = this.arrivals.push(arrival) - 1;
    const seen = { ...asked, bytes: bytes.length, result: JSON.stringify(asked.messages.findLast(isResult) ?? "") };
    try {
      const response = respond(await this.script(seen, index));
      this.#departures[index] = performance.now();
      return response;
    } catch (error) {
      this.#fault ??= error;
      return respond({ text: "Stopping." });
    }
  }
}

/** A reply, and text that the result of its call must hold. */
export interface Step extends Reply {
  expect: string;
}

/** Plays the steps in order, checking each one's result, and then answers. `watch` sees every request. */
export function playing(steps: Step[], watch?: (request: Seen) => void): Script {
  return (request, index) => {
    const expected = steps[index - 1]?.expect ?? "";
    if (!request.result.includes(expected)) {
      throw new Error(`Step ${index} should have given "${expected}", but gave ${request.result.slice(0, 500)}`);
    }
    watch?.(request);
    return steps[index] ?? { text: ANSWER };
  };
}
