// The rows of `hubble doctor` on keys, connectivity and the model.

import type { Config } from "../config/config.ts";
import { UserError } from "../protocol/errors.ts";
import { didYouMean } from "../text/nearest.ts";
import { findModel } from "./cache.ts";
import { SCRIPTED, settingsChoice } from "./choice.ts";
import { NoModelError } from "./errors.ts";
import { firstChoice, rememberModels } from "./listing.ts";
import { checkProvider, describeKey } from "./manage.ts";
import { ping } from "./ping.ts";
import { apiKeyOf, type Provider } from "./providers.ts";
import { resolveModel, resolveProvider } from "./resolve.ts";
import { targetFor } from "./target.ts";

export interface Check {
  name: string;
  status: "ok" | "warning" | "error";
  detail: string;
  remedy?: string;
}

/** An error's first sentence says what failed, and the rest is the remedy. */
function failed(name: string, message: string): Check {
  const [, detail = message, remedy = "Try again later, or choose another model."] =
    /^(.*\)\.|.*?\.)\s+([^]+)$/.exec(message) ?? [];
  return { name, status: "error", detail, remedy };
}

async function keyCheck(home: string, provider: Provider): Promise<Check> {
  const name = "keys", place = describeKey(home, provider);
  if (provider.warning) {
    return { name, status: "warning", detail: provider.warning, remedy: "Set the key beside the URL." };
  }
  if (!await apiKeyOf(home, provider)) return { name, status: "ok", detail: `${provider.name} is used without a key` };
  const detail = `the key of ${provider.name} is in ${place}`;
  if (place !== "a file") return { name, status: "ok", detail };
  return { name, status: "warning", detail, remedy: "Once there is a credential store, run `hubble provider secure`." };
}

async function* checks(config: Config, mayPing: boolean): AsyncGenerator<Check> {
  const choice = settingsChoice(config);
  if (choice.provider === SCRIPTED) {
    const { target } = await resolveModel(config);
    return yield { name: "model", status: "ok", detail: `scripted:${target.model}, ${target.script!.length} turns` };
  }
  const { provider } = await resolveProvider(config, choice.provider, { model: choice.model, offline: !mayPing });
  const keys = await keyCheck(config.home, provider);
  let model = choice.model ?? provider.model;
  const { host } = new URL(provider.baseUrl);
  if (!mayPing) {
    yield keys;
    yield { name: "connectivity", status: "ok", detail: `${host} was not contacted (--no-ping)` };
    return yield {
      name: "model",
      status: "ok",
      detail: `${provider.name}:${model ?? "the first that it lists"}, not checked`,
    };
  }

  const listed = await checkProvider(config, provider);
  const models = listed.ok ? await rememberModels(config.home, provider, listed.models) : [];
  model ??= firstChoice(models);
  // Some servers have no list, and some list their models for any key, so only a reply settles it.
  const mayAnswer = listed.ok || listed.problem !== "connection";
  const target = model && mayAnswer ? await targetFor(config, provider, model) : undefined;
  const answer = target && await ping(target, provider.preset?.local ? 120 : 30);
  const problem = listed.ok || typeof answer === "number" ? undefined : listed;
  const keyError = typeof answer === "object" && answer.fault === "key"
    ? answer
    : problem?.problem === "key" && problem;
  yield keyError ? failed("keys", keyError.message) : keys;
  if (problem && !keyError) return yield failed("connectivity", problem.message);
  yield {
    name: "connectivity",
    status: "ok",
    detail: `${host} answers${listed.ok ? `, and lists ${models.length} models` : ""}`,
  };
  if (keyError) return;
  if (!target || answer === undefined) {
    return yield failed("model", `${host} has no models. Load one, or name one with --model.`);
  }
  if (typeof answer === "number") {
    const detail = `${provider.name}:${model} answers in ${answer} ms, with a window of ${target.contextWindow} tokens`;
    return yield { name: "model", status: "ok", detail };
  }
  const nearest = answer.fault === "model" && !findModel(models, target.model)
    ? didYouMean(target.model, models.map(({ id }) => id))
    : "";
  yield failed("model", answer.message + nearest);
}

export async function checkModel(config: Config, { ping }: { ping: boolean }): Promise<Check[]> {
  const rows: Check[] = [];
  try {
    for await (const row of checks(config, ping)) rows.push(row);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const row = failed(error instanceof NoModelError ? "model" : "keys", error.message.replace(/\s*\n\s*/g, " "));
    // A local server may be running for all that is known.
    rows.push(error instanceof NoModelError && !ping ? { ...row, status: "warning" } : row);
  }
  return rows;
}
