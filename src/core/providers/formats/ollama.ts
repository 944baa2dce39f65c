// Ollama's own API. Its OpenAI-compatible one cannot set the context size, and silently drops what does not fit.

import type { ModelTarget } from "../../../protocol/model.ts";
import { argsText } from "../draft.ts";
import { bearer, type Format, outputCap } from "../format.ts";
import { fetchText } from "../transport.ts";
import { functionTools } from "./chat.ts";

interface OllamaMessage {
  role: string;
  content?: string;
  thinking?: string;
  images?: string[];
  tool_calls?: { id?: string; function: { name: string; arguments?: unknown } }[];
  tool_name?: string;
  tool_call_id?: string;
}

interface Chunk {
  message?: OllamaMessage;
  done?: boolean;
  done_reason?: string;
  prompt_eval_count?: number;
  eval_count?: number;
}

function think({ effort, quirks }: ModelTarget): string | boolean | undefined {
  if (!effort) return undefined;
  if (effort === "none" || quirks?.thinking === "switch") return effort !== "none";
  return effort === "minimal" ? "low" : effort === "xhigh" || effort === "max" ? "high" : effort;
}

/** The replay data says that the reasoning came as `thinking`. */
export const ollama: Format<Chunk, true> = {
  list: "messages",
  inlineTags: true,
  path: () => "/api/chat",
  headers: bearer,

  async hasVision(target, signal) {
    const request = {
      path: "/api/show",
      headers: bearer(target.apiKey),
      body: JSON.stringify({ model: target.model }),
      signal,
    };
    // If this fails so will the request itself, with a better message.
    return await fetchText(target, request).then((text) => JSON.parse(text).capabilities?.includes("vision")).catch(
      () => undefined,
    );
  },

  open: ({ system, tools }, { model }) => ({
    fields: { model, tools: functionTools(tools) },
    items: system ? [{ role: "system", content: system }] : [],
  }),

  encode(turn): OllamaMessage[] {
    if (turn.role === "tool") {
      return turn.results.map(({ id, name, text }) => ({
        role: "tool",
        tool_call_id: id,
        tool_name: name,
        content: text,
      }));
    }
    if (turn.role === "user") {
      const images = turn.images.map(({ base64 }) => base64);
      return [{ role: "user", content: turn.text, images: images.length ? images : undefined }];
    }
    const calls = turn.calls.map(({ id, name, args }) => ({ id, function: { name, arguments: JSON.parse(args) } }));
    const thinking = turn.replay && turn.reasoning;
    return [{ role: "assistant", content: turn.text, thinking, tool_calls: calls.length ? calls : undefined }];
  },

  options: (target, room) => ({
    stream: true,
    think: think(target),
    // An overflow should be an error, which leads to compaction.
    truncate: false,
    shift: false,
    options: { num_ctx: target.contextWindow, num_predict: outputCap(target, room), temperature: target.temperature },
  }),

  reader: (draft) => ({ message, done, done_reason, prompt_eval_count, eval_count }) => {
    if (message?.thinking) draft.replay = true;
    draft.addReasoning(message?.thinking);
    draft.addText(message?.content);
    for (const { id, function: { name, arguments: args } } of message?.tool_calls ?? []) {
      draft.calls.push({ wireId: id, name, args: argsText(args ?? {}) });
    }
    if (!done) return;
    draft.finish = done_reason === "length" ? "length" : "stop";
    draft.usage = { promptTokens: prompt_eval_count, completionTokens: eval_count };
  },
};
