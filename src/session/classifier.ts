import type { Config } from "../config/config.ts";
import { classifierPrompt, readClassification } from "../gate/classifier.ts";
import { resolveModel } from "../models/resolve.ts";
import { messageOf } from "../protocol/errors.ts";
import type { ModelTarget } from "../protocol/model.ts";
import type { Usage } from "../protocol/transcript.ts";
import { CoreWorker } from "./core_worker.ts";
import type { Classification, Services } from "./services.ts";

const TIMEOUT_MS = 60_000;

export interface ClassifierInput {
  config: Config;
  /** The model that judges if `auto_model` names none. */
  main: ModelTarget;
  /** What the user typed. Tool output, where an injection would come from, is never passed. */
  requests: string[];
  call: Parameters<Services["classify"]>[0];
  admit: Services["admit"];
  count(target: ModelTarget, usage: Usage): Promise<void>;
}

/** Asks a model whether a call fits the user's task. Any failure leaves the question to the user. */
export async function classify(input: ClassifierInput, signal: AbortSignal): Promise<Classification> {
  const { config, requests, call } = input;
  try {
    const name = config.settings.auto_model;
    const target = name ? (await resolveModel(config, name)).target : input.main;
    await input.admit(target);
    const { system, user } = classifierPrompt(requests, call);
    using core = new CoreWorker(target, null);
    const reply = await core.await(
      core.api.ask(target, system, user),
      AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    );
    await input.count(target, reply.usage);
    return readClassification(reply.text);
  } catch (error) {
    return { allow: false, reason: `The classifier failed: ${messageOf(error)}` };
  }
}
