// The least of each wire format that an agent needs: how to read a request, and how to stream a reply.

import type { WireFormat } from "../../src/protocol/model.ts";

export interface Call {
  name: string;
  /** Text is the input of a free-form tool. */
  args: object | string;
}

export interface Reply {
  text?: string;
  calls?: Call[];
  /** Characters to a delta. By default each part comes whole. */
  deltaSize?: number;
}

export interface Asked {
  tools: unknown[];
  system: unknown;
  messages: Item[];
}

type Item = Record<string, unknown>;

interface Parts {
  /** Unique to the reply. */
  id: string;
  text: string;
  deltas: string[];
  calls: (Call & { id: string; json: string; deltas: string[] })[];
}

interface Wire {
  base: string;
  path: RegExp;
  read(body: Item): Asked;
  /** Whether a message holds a tool's result. */
  isResult(message: Item): boolean;
  events(parts: Parts): Item[];
  frame(event: Item): string;
  end?: string;
}

// Always this few, so that no agent compacts.
const IN = 50, OUT = 5;

const items = (value: unknown) => Array.isArray(value) ? value as Item[] : [];
const unnamed = (event: Item) => `data: ${JSON.stringify(event)}\n\n`;
const named = (event: Item) => `event: ${event.type}\n${unnamed(event)}`;

const chat: Wire = {
  base: "/v1",
  path: /\/chat\/completions$/,
  read: (body) => ({ tools: items(body.tools), system: items(body.messages)[0], messages: items(body.messages) }),
  isResult: ({ role }) => role === "tool",
  events({ id, deltas, calls }) {
    const chunk = (delta: Item, finish_reason: string | null = null) => ({
      id,
      choices: [{ index: 0, delta, finish_reason }],
    });
    return [
      ...deltas.map((content) => chunk({ content })),
      ...calls.flatMap(({ id, name, deltas }, index) => [
        chunk({ tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] }),
        ...deltas.map((part) => chunk({ tool_calls: [{ index, function: { arguments: part } }] })),
      ]),
      { ...chunk({}, calls.length ? "tool_calls" : "stop"), usage: { prompt_tokens: IN, completion_tokens: OUT } },
    ];
  },
  frame: unnamed,
  end: "data: [DONE]\n\n",
};

const responses: Wire = {
  base: "/v1",
  path: /\/responses$/,
  read(body) {
    // Codex sends its tools as an item of the input.
    const messages = items(body.input), tools = items([body, ...messages].find(({ tools }) => tools)?.tools);
    return { tools, system: body.instructions, messages };
  },
  isResult: (message) => "call_id" in message && "output" in message,
  events({ id, text, deltas, calls }) {
    const message = { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text }] };
    const parts = calls.map(({ id, name, args, json, deltas }): [Item, string, string[]] =>
      typeof args === "string"
        ? [{ type: "custom_tool_call", id, call_id: id, name, input: args }, "", []]
        : [{ type: "function_call", id, call_id: id, name, arguments: json }, "function_call_arguments", deltas]
    );
    if (text) parts.unshift([message, "output_text", deltas]);
    const usage = { input_tokens: IN, output_tokens: OUT, total_tokens: IN + OUT };
    return [
      { type: "response.created", response: { id } },
      ...parts.flatMap(([item, kind, deltas], output_index) => [
        { type: "response.output_item.added", output_index, item: { ...item, content: [], arguments: "" } },
        ...deltas.map((delta) => ({ type: `response.${kind}.delta`, output_index, item_id: item.id, delta })),
        { type: "response.output_item.done", output_index, item },
      ]),
      { type: "response.completed", response: { id, status: "completed", output: parts.map(([item]) => item), usage } },
    ];
  },
  frame: named,
};

const anthropic: Wire = {
  base: "/v1",
  path: /\/messages$/,
  read: (body) => ({ tools: items(body.tools), system: body.system, messages: items(body.messages) }),
  isResult: ({ content }) => items(content).some(({ type }) => type === "tool_result"),
  events({ id, text, deltas, calls }) {
    const blocks = calls.map(({ id, name, deltas }): [Item, Item[]] => [
      { type: "tool_use", id, name, input: {} },
      deltas.map((partial_json) => ({ type: "input_json_delta", partial_json })),
    ]);
    if (text) blocks.unshift([{ type: "text", text: "" }, deltas.map((text) => ({ type: "text_delta", text }))]);
    const usage = { input_tokens: IN, output_tokens: OUT };
    return [
      { type: "message_start", message: { id, type: "message", role: "assistant", model: "", content: [], usage } },
      ...blocks.flatMap(([content_block, deltas], index) => [
        { type: "content_block_start", index, content_block },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason: calls.length ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
  frame: named,
};

const gemini: Wire = {
  base: "/v1beta",
  path: /:streamGenerateContent$/,
  read: (body) => ({ tools: items(body.tools), system: body.systemInstruction, messages: items(body.contents) }),
  isResult: ({ parts }) => items(parts).some((part) => part.functionResponse),
  events: ({ deltas, calls }) => [
    ...[...deltas.map((text) => ({ text })), ...calls.map(({ name, args }) => ({ functionCall: { name, args } }))]
      .map((part) => ({ candidates: [{ content: { role: "model", parts: [part] } }] })),
    { candidates: [{ finishReason: "STOP" }], usageMetadata: { promptTokenCount: IN, candidatesTokenCount: OUT } },
  ],
  frame: unnamed,
};

const ollama: Wire = {
  ...chat,
  base: "",
  path: /^\/api\/chat$/,
  events: ({ deltas, calls }) => [
    ...deltas.map((content) => ({ message: { content } })),
    ...calls.map(({ name, args }) => ({ message: { tool_calls: [{ function: { name, arguments: args } }] } })),
    { done: true, done_reason: "stop", prompt_eval_count: IN, eval_count: OUT },
  ],
  frame: (event) => `${JSON.stringify(event)}\n`,
  end: "",
};

export const WIRES = { chat, responses, anthropic, gemini, ollama } satisfies Partial<Record<WireFormat, Wire>>;
export type Format = keyof typeof WIRES;
export const FORMATS = Object.keys(WIRES) as Format[];

/** A reply as the events of a stream. */
export function frames(format: Format, { text = "", calls = [], deltaSize }: Reply): string[] {
  const { events, frame, end = "" } = WIRES[format], id = crypto.randomUUID().slice(0, 8);
  const cut = (whole: string) => whole.match(new RegExp(`[^]{1,${deltaSize ?? ""}}`, "g")) ?? [];
  const wired = calls.map((call, index) => {
    const json = JSON.stringify(call.args);
    return { ...call, id: `call_${id}_${index}`, json, deltas: cut(json) };
  });
  return [...events({ id, text, deltas: cut(text), calls: wired }).map(frame), end];
}
