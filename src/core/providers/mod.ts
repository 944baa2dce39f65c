// A model: a conversation goes in and a whole reply comes out, however many attempts that takes.

import type { ReplyEvent } from "../../protocol/core.ts";
import type { ModelTarget } from "../../protocol/model.ts";
import type { AssistantMessage, Context, Message } from "../../protocol/transcript.ts";
import { blindNotice, hasImages, lessonFrom, otherRoutes } from "./adapt.ts";
import { attempt } from "./attempt.ts";
import { ModelError } from "./errors.ts";
import { formatOf } from "./formats/mod.ts";
import { RequestBody } from "./request_body.ts";
import { retryDelay } from "./retry.ts";
import { scriptedModel } from "./scripted.ts";
import { duration, sleep } from "./waits.ts";

export { ModelError };

export interface ReplyOptions {
  signal: AbortSignal;
  report(event: ReplyEvent): void;
}

export interface Model {
  /** Rejects with a `ModelError`, or with the signal's reason. A served reply always has text or calls. */
  reply(context: Context, options: ReplyOptions): Promise<AssistantMessage>;
}

/** Two lessons can contradict each other. */
const MAX_LESSONS = 8;
const BAD_SIGNATURE =
  /signature|encrypted[_ ]content.{0,80}(verif|decrypt)|thinking.{0,80}cannot be modified|item .{0,20}'(rs|fc|msg)_/i;

export function openModel(target: ModelTarget): Model {
  return target.format === "scripted" ? scriptedModel(target) : servedModel(target);
}

function servedModel(named: ModelTarget): Model {
  const disowned = new Set<Message>();
  let target = named, bodies = new WeakMap<Message[], RequestBody>(), hasAnswered = false;

  function change(changes: Partial<ModelTarget>): void {
    target = { ...target, ...changes, quirks: { ...target.quirks, ...changes.quirks } };
    bodies = new WeakMap();
  }

  function bodyFor(context: Context): RequestBody {
    if (!bodies.get(context.messages)?.leadsTo(context)) {
      bodies.set(context.messages, new RequestBody(target, { ...context }, disowned));
    }
    return bodies.get(context.messages)!;
  }

  /** Changes later requests so that they avoid this refusal, if there is a way. */
  function learn({ fault, refusal }: ModelError, context: Context, warn: (message: string) => void): boolean {
    if (!refusal || fault === "key" || fault === "rate-limit" || fault === "quota") return false;
    const signed = BAD_SIGNATURE.test(refusal.said)
      ? context.messages.filter((message) => "replay" in message && !disowned.has(message))
      : [];
    for (const message of signed) disowned.add(message);
    const lesson = signed.length ? { quirks: {} } : lessonFrom(refusal.said, target, context);
    if (lesson?.notice) warn(lesson.notice);
    if (lesson) change({ quirks: lesson.quirks });
    return lesson !== undefined;
  }

  async function reply(context: Context, { signal, report }: ReplyOptions): Promise<AssistantMessage> {
    const warn = (message: string) => report({ type: "notice", level: "warning", message });
    const { messages } = context;
    if (messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1).some(hasImages)) {
      const vision = target.quirks?.vision ?? await formatOf(target).hasVision?.(target, signal);
      if (vision !== target.quirks?.vision) change({ quirks: { vision } });
      if (vision === false) warn(blindNotice(target.model));
    }

    const routes = hasAnswered ? [] : otherRoutes(named);
    let wrongUrl: ModelError | undefined;
    for (let failures = 0, lessons = 0;;) {
      let hasStreamed = false;
      const watched = (event: ReplyEvent) => (hasStreamed = true, report(event));
      try {
        const message = await attempt(target, bodyFor(context), context, { signal, report: watched });
        hasAnswered = true;
        return message;
      } catch (error) {
        if (signal.aborted || !(error instanceof ModelError)) throw error;
        if (hasStreamed) report({ type: "discard" });
        if (lessons < MAX_LESSONS && learn(error, context, warn)) lessons++;
        else if (error.fault === "url" && !hasAnswered) {
          wrongUrl ??= error;
          const route = routes.shift();
          change({ baseUrl: (route ?? named).baseUrl, format: (route ?? named).format });
          if (!route) throw wrongUrl;
        } else {
          const seconds = retryDelay(error, failures++, hasAnswered, target.quirks?.retries);
          warn(`${error.message} Trying again${seconds ? ` in ${duration(seconds)}` : ""}.`);
          await sleep(seconds, signal);
        }
      }
    }
  }

  return { reply };
}
