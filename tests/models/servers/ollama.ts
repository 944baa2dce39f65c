import { historyFault } from "../../support/model_server.ts";
import { bearer, isObject, onlyKeys, refuseIf } from "./wire.ts";

const lines = (list) => list.map((item) => `${JSON.stringify(item)}\n`).join("");

export const ollama = {
  base: "",
  path: /^\/api\/chat$/,
  keyOf: bearer,
  error: (_status, error) => ({ error }),
  list: (path, models, vision) =>
    ({
      "/api/tags": { models: models.map((name) => ({ name })) },
      "/api/show": {
        capabilities: ["completion", "tools", ...vision ? ["vision"] : []],
        model_info: { "general.architecture": "llama", "llama.context_length": 131_072 },
      },
    })[path],
  noModel: (model) => `model '${model}' not found`,
  overflow: "the input length exceeds the context length",
  streamError: lines([{ error: "Upstream overloaded" }]),

  check(body) {
    onlyKeys(body, "model messages tools stream think truncate shift options");
    const { messages } = body, fault = historyFault(messages);
    refuseIf(fault, fault);
    // The real server would not refuse: it would drop the start of the conversation.
    refuseIf(!(body.options.num_ctx > 4096) || body.truncate !== false, "The conversation would be cut short");
    for (const { content, tool_calls: calls = [] } of messages) {
      refuseIf(
        typeof content !== "string" || calls.some((call) => !isObject(call.function.arguments)),
        "json: cannot unmarshal",
      );
    }
    return {
      results: messages.filter(({ role }) => role === "tool").map(({ content }) => content),
      images: messages.flatMap(({ images = [] }) => images),
      effort: body.think,
    };
  },

  render({ text, reasoning, calls, finish, usage, pieces }) {
    const list = [
      ...pieces(reasoning).map((thinking) => ({ thinking })),
      ...pieces(text).map((content) => ({ content })),
      ...calls.map(({ name, args }) => ({ tool_calls: [{ function: { name, arguments: JSON.parse(args) } }] })),
    ].map((fields) => ({ model: "m", message: { role: "assistant", content: "", ...fields }, done: false }));
    const last = {
      done: true,
      done_reason: finish ?? "stop",
      prompt_eval_count: usage.prompt,
      eval_count: usage.completion,
    };
    return lines(finish === "none" ? list : [...list, last]);
  },
};
