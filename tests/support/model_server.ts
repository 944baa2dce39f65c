// A Chat Completions server on loopback that plays a script, and refuses a history that a real one would.

/** A turn that makes one tool call. */
export const call = (name, args) => ({ toolCalls: [{ name, args }] });
export const shell = (command, more = {}) => call("shell", { command, ...more });

export function sse(chunks) {
  const body = chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("") + "data: [DONE]\n\n";
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}

/** Why a real server would refuse these messages, or undefined. */
export function historyFault(messages) {
  let open = [];
  for (const message of messages) {
    if (message.role === "tool") {
      if (!open.includes(message.tool_call_id)) return `result ${message.tool_call_id} answers no call`;
      open = open.filter((id) => id !== message.tool_call_id);
    } else if (open.length) break;
    else open = (message.tool_calls ?? []).map(({ id }) => id);
  }
  if (open.length) return `call ${open[0]} has no result`;
  if (messages.at(-1).role === "assistant") return "the last message is the assistant's";
}

let calls = 0;

function render(turn) {
  const { content, toolCalls = [], usage } = typeof turn === "string" ? { content: turn } : turn;
  const deltas = [
    ...(content?.match(/[^]{1,40}/gu) ?? []).map((text) => ({ content: text })),
    ...toolCalls.map(({ name, args }, index) => {
      const text = typeof args === "string" ? args : JSON.stringify(args ?? {});
      return { tool_calls: [{ index, id: `call_${++calls}`, type: "function", function: { name, arguments: text } }] };
    }),
  ];
  return sse([
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta }] })),
    { choices: [{ index: 0, delta: {}, finish_reason: toolCalls.length ? "tool_calls" : "stop" }] },
    { choices: [], usage: usage ?? { prompt_tokens: 100, completion_tokens: 10 } },
  ]);
}

/**
 * `script` is a list of turns, followed by "done" for ever, or one function for every request. A turn is text,
 * `{content?, toolCalls?, usage?}`, a Response, or a function of the request's body that gives one of those.
 */
export function modelServer(script = []) {
  const requests = [], headers = [], stop = new AbortController();
  const options = { hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} };
  const server = Deno.serve(options, async (request) => {
    if (!request.url.endsWith("/v1/chat/completions")) {
      const isList = request.url.endsWith("/v1/models");
      return isList ? Response.json({ data: [{ id: "test-model" }] }) : new Response("no such path", { status: 404 });
    }
    const body = await request.json().catch(() => null);
    if (!body) return new Response("cut short", { status: 400 });
    requests.push(body);
    headers.push(request.headers);
    const fault = historyFault(body.messages);
    if (fault) return Response.json({ error: { message: fault } }, { status: 400 });
    let turn = Array.isArray(script) ? script.shift() ?? "done" : script;
    if (typeof turn === "function") turn = await turn(body);
    return turn instanceof Response ? turn : render(turn);
  });
  const url = `http://127.0.0.1:${server.addr.port}/v1`;
  return {
    url,
    requests,
    headers,
    env: { HUBBLE_BASE_URL: url, HUBBLE_API_KEY: "sk-test-0123456789abcdef", HUBBLE_MODEL: "test-model" },
    /** The text of each tool result in the last request. */
    get results() {
      return requests.at(-1).messages.filter(({ role }) => role === "tool").map(({ content }) => content);
    },
    [Symbol.dispose]: () => stop.abort(),
  };
}
