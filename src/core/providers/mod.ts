// A model: a conversation goes in and a whole reply comes out, however many attempts that takes.

import type { ReplyEvent } from "../../protocol/core.ts";
import type { ModelTarget } from "../../protocol/model.ts";
import type { AssistantMessage, Context, Message } from "../../protocol/transcript.ts";
import { lessonFrom, otherRoutes } from "./adapt.ts";
import { attempt } from "./attempt.ts";
import { ModelError } from "./errors.ts";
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
  /** Rejects with a `ModelError`, or with the signal's reason. A reply always has text or calls. */
  reply(context: Context, options: ReplyOptions): Promise<AssistantMessage>;
}

/** Two lessons can contradict each other. */
const MAX_LESSONS = 8;
const BAD_SIGNATURE = /signature|encrypted[_ ]content.{0,80}(verif|decrypt)|thinking.{0,80}cannot be modified/i;

export function openModel(target: ModelTarget): Model {
  if (target.format === "scripted") return scriptedModel(target);
  const named = target, disowned = new Set<Message>();
  let bodies = new WeakMap<Message[], RequestBody>(), hasAnswered = false;

  function bodyFor(context: Context): RequestBody {
    if (!bodies.get(context.messages)?.leadsTo(context)) {
      bodies.set(context.messages, new RequestBody(target, { ...context }, disowned));
    }
    return bodies.get(context.messages)!;
  }

  /** Changes later requests so that they avoid this refusal, if there is a way. */
  function learn(error: ModelError, context: Context, report: ReplyOptions["report"]): boolean {
    const signed = BAD_SIGNATURE.test(error.said)
      ? context.messages.filter((message) => "replay" in message && !disowned.has(message))
      : [];
    for (const message of signed) disowned.add(message);
    const lesson = signed.length ? { quirks: {} } : lessonFrom(error, target, context);
    if (!lesson) return false;
    if (lesson.notice) report({ type: "notice", level: "warning", message: lesson.notice });
    target = { ...target, quirks: { ...target.quirks, ...lesson.quirks } };
    bodies = new WeakMap();
    return true;
  }

  async function reply(context: Context, { signal, report }: ReplyOptions): Promise<AssistantMessage> {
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
        if (error.fault === "url" && !hasAnswered) {
          wrongUrl ??= error;
          const route = routes.shift();
          [target, bodies] = [route ?? named, new WeakMap()];
          if (route) continue;
          throw wrongUrl;
        }
        if (lessons < MAX_LESSONS && learn(error, context, report) && ++lessons) continue;
        const seconds = retryDelay(error, failures++, hasAnswered, target.quirks?.retries);
        const message = `${error.message} Trying again${seconds ? ` in ${duration(seconds)}` : ""}.`;
        report({ type: "notice", level: "warning", message });
        await sleep(seconds, signal);
      }
    }
  }

  return { reply };
}
