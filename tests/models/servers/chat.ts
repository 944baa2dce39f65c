import { historyFault } from "../../support/model_server.ts";
import { bearer, checkArgs, checkName, events, onlyKeys, openAiError, openAiList, refuseIf } from "./wire.ts";

export const chat = {
  base: "/v1",
  path: /^\/v1\/chat\/completions$/,
  keyOf: bearer,
  error: openAiError,
  list: openAiList,
  noModel: (model) => `The model \`${model}\` does not exist or you do not have access to it.`,
  overflow: "This model's maximum context length is 8192 tokens. However, your messages resulted in 9000 tokens.",
  streamError: events([{ error: { message: "Upstream overloaded", code: 502 } }]),

  check(body, { issued }) {
    onlyKeys(
      body,
      "model messages tools stream stream_options max_tokens max_completion_tokens temperature reasoning_effort",
    );
    const { messages, tools } = body, fault = historyFault(messages);
    refuseIf(fault, fault);
    refuseIf(tools?.length === 0, "tools: [] is too short");
    for (const tool of tools ?? []) checkName(tool.function.name);
    for (const [i, message] of messages.entries()) {
      refuseIf(message.role === "system" && i > 0, "System message must be at the beginning");
      refuseIf(message.role === "tool" && typeof message.content !== "string", "Only user messages may hold pictures");
      refuseIf(message.tool_calls?.length === 0, "tool_calls: [] is too short");
      for (const { id, function: { name, arguments: args } } of message.tool_calls ?? []) {
        checkName(name);
        checkArgs(args);
        const thought = issued.values().find((signed) => signed.id === id)?.reasoning;
        refuseIf(thought && message.reasoning_content !== thought, "The reasoning was not sent back as it came");
      }
    }
    const parts = messages.flatMap(({ content }) => Array.isArray(content) ? content : []);
    return {
      results: messages.filter(({ role }) => role === "tool").map(({ content }) => content),
      images: parts.flatMap((part) => part.image_url?.url.split(",")[1] ?? []),
      effort: body.reasoning_effort,
    };
  },

  render({ text, reasoning, calls, finish, usage, pieces, sign }) {
    sign({ id: calls[0]?.id, reasoning });
    const deltas = [
      { role: "assistant", content: "" },
      ...pieces(reasoning).map((part) => ({ reasoning_content: part })),
      ...pieces(text).map((content) => ({ content })),
      ...calls.flatMap(({ id, name, args }, index) => [
        { tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] },
        ...pieces(args).map((part) => ({ tool_calls: [{ index, function: { arguments: part } }] })),
      ]),
    ];
    const start = events(deltas.map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] })));
    if (finish === "none") return start;
    const counts = {
      prompt_tokens: usage.prompt,
      completion_tokens: usage.completion,
      prompt_tokens_details: { cached_tokens: usage.cached },
    };
    const finish_reason = finish ?? (calls.length ? "tool_calls" : "stop");
    return `${start}${
      events([{ choices: [{ index: 0, delta: {}, finish_reason }] }, { choices: [], usage: counts }])
    }data: [DONE]\n\n`;
  },
};
