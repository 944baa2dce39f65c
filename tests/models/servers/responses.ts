import { bearer, checkArgs, checkName, events, onlyKeys, openAiError, openAiList, refuseIf } from "./wire.ts";

export const responses = {
  base: "/v1",
  path: /^\/v1\/responses$/,
  keyOf: bearer,
  error: openAiError,
  list: openAiList,
  noModel: (model) => `The requested model '${model}' does not exist.`,
  overflow: "Your input exceeds the context window of this model.",
  streamError: events([{
    type: "response.failed",
    response: { error: { code: "server_error", message: "Upstream overloaded" } },
  }], true),

  check(body, { issued }) {
    onlyKeys(body, "model instructions input tools stream store include max_output_tokens temperature reasoning");
    const { input, tools = [] } = body;
    refuseIf(body.store !== false, "The conversation would be kept");
    for (const tool of tools) {
      checkName(tool.name);
      refuseIf(tool.strict !== false, "Invalid schema: every property must be required");
    }
    const idsOf = (type) => input.filter((item) => item.type === type).map(({ call_id }) => call_id).join();
    refuseIf(idsOf("function_call") !== idsOf("function_call_output"), "No tool output found for function call");
    for (const [i, item] of input.entries()) {
      if (item.type === "function_call") checkName(item.name), checkArgs(item.arguments);
      const thought = item.id && issued.entries().find(([, signed]) => signed.next === item.id);
      refuseIf(thought && input[i - 1]?.encrypted_content !== thought[0], "An item lacks its required reasoning");
      if (item.type !== "reasoning") continue;
      refuseIf(!issued.has(item.encrypted_content), "The encrypted content could not be verified.");
      refuseIf(
        !item.summary || issued.get(item.encrypted_content).next !== input[i + 1]?.id,
        "Reasoning lacks what followed it",
      );
    }
    const parts = input.flatMap((item) => [item.content, item.output].filter(Array.isArray).flat());
    return {
      results: input.filter(({ output }) => output).map(({ output }) =>
        Array.isArray(output) ? output[0].text : output
      ),
      images: parts.flatMap((part) => part.image_url?.split(",")[1] ?? []),
      effort: body.reasoning?.effort,
    };
  },

  render({ text, reasoning, calls, finish, usage, pieces, sign, request }) {
    const list = [{ type: "response.created", response: { status: "in_progress", error: null, output: [] } }],
      output = [];
    const add = (item, deltaType, whole) => {
      list.push({ type: "response.output_item.added", item: { ...item, content: [], summary: [], arguments: "" } });
      for (const delta of pieces(whole)) list.push({ type: `response.${deltaType}.delta`, item_id: item.id, delta });
      list.push({ type: "response.output_item.done", item });
      output.push(item);
    };
    const messageId = `msg_${sign({})}`;
    if (reasoning) {
      const signature = sign({ next: text ? messageId : `fc_${calls[0]?.id}` });
      const encrypted_content = request.include?.includes("reasoning.encrypted_content") ? signature : null;
      const summary = [{ type: "summary_text", text: reasoning }];
      add(
        { type: "reasoning", id: `rs_${signature}`, summary, encrypted_content },
        "reasoning_summary_text",
        reasoning,
      );
    }
    if (text) {
      add(
        { type: "message", id: messageId, role: "assistant", content: [{ type: "output_text", text }] },
        "output_text",
        text,
      );
    }
    for (const { id, name, args } of calls) {
      add(
        { type: "function_call", id: `fc_${id}`, call_id: id, name, arguments: args },
        "function_call_arguments",
        args,
      );
    }
    const status = finish === "length" ? "incomplete" : "completed";
    const counts = {
      input_tokens: usage.prompt,
      output_tokens: usage.completion,
      input_tokens_details: { cached_tokens: usage.cached },
    };
    if (finish !== "none") {
      list.push({ type: `response.${status}`, response: { status, error: null, output, usage: counts } });
    }
    return events(list, true);
  },
};
