import type { Config } from "../config/config.ts";
import { ModelError, openModel, type ReplyOptions } from "../core/providers/mod.ts";
import type { Context } from "../protocol/transcript.ts";
import { isRecord, parseJsonOr } from "../text/json.ts";
import { oneLine } from "../text/printable.ts";
import { fullName } from "./choice.ts";
import { resolveModel } from "./resolve.ts";

const TOOL = {
  name: "get_code",
  description: "Looks up the code of a door.",
  parameters: { type: "object", properties: { door: { type: "string" } }, required: ["door"] },
};

/** For `--test`: whether a model answers, calls a tool, and uses the tool's result. */
export async function testModel(config: Config, name: string): Promise<{ ok: boolean; lines: string[] }> {
  const { target } = await resolveModel(config, name);
  const model = openModel({ ...target, maxTokens: target.maxTokens ?? 2048, quirks: { ...target.quirks, retries: 0 } });
  const lines = [`${fullName(target)}${target.baseUrl && ` at ${target.baseUrl.split("?")[0]}`}`];
  const options: ReplyOptions = {
    signal: new AbortController().signal,
    report: (event) => event.type === "notice" && lines.push(`note: ${event.message}`),
  };
  const context: Context = {
    system: "Use the tools to answer.",
    tools: [TOOL],
    messages: [{ role: "user", text: "Call get_code for the door named front, then tell me the code." }],
  };
  const failed = (line: string) => ({ ok: false, lines: [...lines, `failed: ${line}`] });
  try {
    const start = performance.now(), reply = await model.reply(context, options), [call] = reply.calls;
    lines.push(`ok: it answers, in ${((performance.now() - start) / 1000).toFixed(1)} s`);
    if (!call) return failed(`it made no tool call, so it cannot read or edit files. It said: ${oneLine(reply.text)}`);
    const args = parseJsonOr(call.args, null);
    if (call.name !== TOOL.name || !isRecord(args) || typeof args.door !== "string") {
      return failed(`its tool call is malformed: ${oneLine(`${call.name} ${call.args}`)}`);
    }
    lines.push("ok: it calls tools");
    const code = String(100 + Math.floor(Math.random() * 900));
    const results = reply.calls.map((
      { id, name },
    ) => ({ role: "tool", callId: id, name, text: code, isError: false } as const));
    context.messages.push(reply, ...results);
    const { text } = await model.reply(context, options);
    // The exchange itself worked, so this is a doubt about the model's skill rather than a failure.
    lines.push(
      text.includes(code)
        ? "ok: it uses their results"
        : `note: it did not repeat the tool's result. It said: ${oneLine(text)}`,
    );
    return { ok: true, lines };
  } catch (error) {
    if (error instanceof ModelError) return failed(error.message);
    throw error;
  }
}
