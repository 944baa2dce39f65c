import type { ModelTarget } from "../../protocol/model.ts";
import type { Context, Message } from "../../protocol/transcript.ts";
import { isRecord } from "../../text/json.ts";
import type { Format } from "./format.ts";
import { historyAdapter, wireJson, wirePrefix } from "./history.ts";

const CHARS_PER_TOKEN = 4, TOKENS_PER_IMAGE = 1500;
/** An estimate can be wrong, so a reply is always allowed this many tokens. */
const LEAST_ROOM = 1024;

export const estimateTokens = (text: string) => Math.ceil(text.length / CHARS_PER_TOKEN);

function messageTokens(message: Message): number {
  const more = message.role === "assistant"
    ? message.calls.reduce((sum, { args }) => sum + estimateTokens(args), 0)
    : (message.images?.length ?? 0) * TOKENS_PER_IMAGE;
  return estimateTokens(message.text) + more + 4;
}

function merged(base: object, extra: Record<string, unknown>): Record<string, unknown> {
  const result: Record<string, unknown> = { ...base };
  for (const [key, value] of Object.entries(extra)) {
    result[key] = isRecord(value) && isRecord(result[key]) ? merged(result[key], value) : value;
  }
  return result;
}

const encoder = new TextEncoder();

/**
 * The bytes of one conversation's requests. Each message is encoded once, into a buffer that only grows, so a step
 * costs the same however long the history is and every request begins with the one before.
 */
export class RequestBody {
  /** Input tokens: the server's last count, plus an estimate for what came after. */
  tokens: number;
  /** How many bytes hold the prefix and the history. */
  length = 0;
  #bytes = new Uint8Array(64 * 1024);
  #separator = "";
  #count = 0;
  #last?: Message;
  #adapt: ReturnType<typeof historyAdapter>;

  /** `disowned` holds the replies whose signatures the server has refused. */
  constructor(private format: Format, private target: ModelTarget, private first: Context, disowned: Set<Message>) {
    const prefix = wirePrefix(first, target);
    const { fields, items = [] } = format.open(prefix, target);
    const head = wireJson({ ...fields, [format.list]: [] }).slice(0, -2);
    this.length = this.#write(head);
    this.#append(items);
    this.tokens = Math.ceil(this.length / CHARS_PER_TOKEN);
    // A reply that now lies at another offset follows another history than the one that it was signed over.
    this.#adapt = historyAdapter(
      format,
      target,
      prefix.tools.length > 0,
      (message, { after }) => !disowned.has(message) && (!format.signsHistory || after === this.length),
    );
  }

  /** Writes after the history, and returns where that ends. */
  #write(text: string): number {
    const bytes = encoder.encode(text), end = this.length + bytes.length;
    if (end > this.#bytes.length) this.#bytes = new Uint8Array(this.#bytes.buffer.transfer(end * 2));
    this.#bytes.set(bytes, this.length);
    return end;
  }

  #append(items: unknown[]): void {
    for (const item of items) {
      this.length = this.#write(this.#separator + wireJson(item));
      this.#separator = ",";
    }
  }

  /** Whether `context` is the one that was encoded so far, or that one with more messages. */
  leadsTo({ system, tools, messages }: Context): boolean {
    return system === this.first.system && tools === this.first.tools && messages[this.#count - 1] === this.#last;
  }

  /** The whole request. It is valid until the next call. */
  extend(messages: Message[]): Uint8Array<ArrayBuffer> {
    const added = messages.slice(this.#count);
    for (const message of added) this.tokens += messageTokens(message);
    for (const turn of this.#adapt(added)) this.#append(this.format.encode(turn, this.target));
    this.#count = messages.length;
    this.#last = messages.at(-1);

    const { contextWindow, quirks = {} } = this.target;
    const room = Math.max(LEAST_ROOM, contextWindow - Math.ceil(this.tokens * 1.1));
    const options = merged(this.format.options(this.target, room), quirks.body ?? {});
    for (const field of quirks.omit ?? []) delete options[field];
    const tail = wireJson(options).slice(1);
    const end = this.#write(tail === "}" ? "]}" : `],${tail}`);
    return this.#bytes.subarray(0, end);
  }
}
