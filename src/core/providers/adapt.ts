// Learns a server's quirks from its refusals, since no table knows every server. Each lesson applies at most once.

import type { ModelTarget } from "../../protocol/model.ts";
import type { Quirks } from "../../protocol/quirks.ts";
import type { Context, Message } from "../../protocol/transcript.ts";
import { otherBaseUrl } from "./address.ts";

import { optionalFields } from "./request_body.ts";

export interface Lesson {
  quirks: Quirks;
  /** For the user, if the change costs them something. */
  notice?: string;
}

const NO_IMAGES = /\bimage|\bvision|multi-?modal|mmproj|content.{0,20}(must be|should be|expected) a (valid )?string/i;
/** Groq takes five in a request, and Mistral eight. */
const MANY_IMAGES = /too many images|too much media|number of images exceeds|at most [1-9]\d* image/i;
const NO_TOOLS =
  /(does not|doesn't) support tools|tools?( use| calling)? (is|are) not supported|that support tool use|--jinja|--enable-auto-tool-choice/i;
const ALTERNATE = /must alternate|unexpected role 'user' after|last role user or tool/i;
const OUTPUT_LIMIT =
  /max_tokens: \d+ > (\d+)|at most (\d+) completion tokens|max_tokens.{0,40}(?:less than or equal to `?|\[1, )(\d+)/;

const NO_EFFORT = /reasoning[_ .]?effort|['"]reasoning['"]|support (thinking|reasoning)/i;

/** Fields that a request can do without, and the words that a refusal has for each. */
const OPTIONAL: [field: string, named: RegExp, setting?: "temperature" | "effort"][] = [
  ["stream_options", /stream_options/],
  ["cache_control", /cache_control/],
  ["include", /encrypted[_ ]content is not supported|['"]include['"]/i],
  ["store", /['"]store['"]|store: extra|argument supplied: store/i],
  ["temperature", /temperature/i, "temperature"],
  ["reasoning_effort", NO_EFFORT, "effort"],
  // Only verified organisations may have summaries.
  ["reasoning.summary", /reasoning[. ]summar/],
  ["reasoning", NO_EFFORT, "effort"],
  ["output_config", /output_config|effort/, "effort"],
  ["thinking", /thinking/, "effort"],
  ["generationConfig.thinkingConfig", /thinking/i, "effort"],
  ["think", /support thinking|think value/, "effort"],
];

export const blindNotice = (model: string) =>
  `${model} cannot see images, so they are left out. To use them, choose a model with vision.`;

export const hasImages = (message: Message) => message.role !== "assistant" && Boolean(message.images?.length);

function* lessons(said: string, target: ModelTarget, context: Context): Generator<Lesson> {
  const { model, format, quirks = {} } = target;
  const omit = (field: string) => ({ omit: [...new Set([...quirks.omit ?? [], field])] });
  const sent = optionalFields(target), isSent = (field: string) => sent[field.split(".")[0]!] !== undefined;

  const limit = OUTPUT_LIMIT.exec(said)?.slice(1).find(Boolean);
  if (limit) yield { quirks: { max_output: Number(limit) } };
  // vLLM counts the cap against the window, and without one it allows what is left.
  const capField = quirks.max_tokens_field ?? "max_tokens";
  if (/tokens['"]? is too large|in the completion\)/.test(said) && format === "chat" && isSent(capField)) {
    yield { quirks: omit(capField) };
  } else if (/max_completion_tokens/.test(said) && format === "chat") {
    if (isSent("max_tokens")) yield { quirks: { max_tokens_field: "max_completion_tokens" } };
    else if (isSent("max_completion_tokens")) yield { quirks: { max_tokens_field: "max_tokens" } };
  }
  if (/reasoning_content.{0,60}(missing|must be passed)|missing.{0,20}reasoning_content/i.test(said)) {
    yield { quirks: { replay_reasoning: "always" } };
  } else if (/messages.{0,200}reasoning|reasoning_(content|details)/.test(said)) {
    yield { quirks: { replay_reasoning: "never" } };
  }
  if (/tool call id.{0,80}length of 9/i.test(said)) yield { quirks: { short_ids: true } };
  if (ALTERNATE.test(said)) yield { quirks: { alternate_roles: true } };
  if (NO_TOOLS.test(said) && context.tools.length) {
    const notice = `${model} has no tool calling on this server, so its tools are described in the prompt instead.`;
    yield { quirks: { native_tools: false }, notice };
  }
  if (NO_IMAGES.test(said) && context.messages.some(hasImages)) {
    const notice = MANY_IMAGES.test(said)
      ? `The conversation has more images than ${model} takes, so they are left out. A new conversation can have them again.`
      : blindNotice(model);
    yield { quirks: { vision: false }, notice };
  }
  if (/adaptive thinking is not supported|thinking[_ ]level is not supported|tag 'adaptive'/i.test(said)) {
    yield { quirks: { thinking: "budget" } };
  }
  if (/think value/.test(said)) yield { quirks: { thinking: "switch" } };
  for (const [field, named, setting] of OPTIONAL) {
    if (!isSent(field) || !named.test(said)) continue;
    const value = setting && target[setting];
    const notice = value === undefined ? undefined : `${model} does not take ${setting} ${value}, so it is left out.`;
    yield { quirks: omit(field), notice };
  }
}

/** What to change after a server has `said` why it refuses, if anything is left to try. */
export function lessonFrom(said: string, target: ModelTarget, context: Context): Lesson | undefined {
  const known: Record<string, unknown> = { ...target.quirks };
  const isNew = ([name, value]: [string, unknown]) => JSON.stringify(known[name]) !== JSON.stringify(value);
  return lessons(said, target, context).find(({ quirks }) => Object.entries(quirks).some(isNew));
}

/** What to try on the same host if the API is not where it was said to be. Most of OpenAI's imitators lack Responses. */
export function otherRoutes(target: ModelTarget): ModelTarget[] {
  if (target.format === "ollama" || target.format === "gemini") return [];
  const moved = { ...target, baseUrl: otherBaseUrl(target.baseUrl) };
  return target.format === "responses" ? [{ ...target, format: "chat" }, moved, { ...moved, format: "chat" }] : [moved];
}
