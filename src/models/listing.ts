// A provider's models: from the cache while it is fresh, else from the server.

import type { Config } from "../config/config.ts";
import { otherBaseUrl } from "../core/providers/address.ts";
import { ModelError } from "../core/providers/errors.ts";
import { UserError } from "../protocol/errors.ts";
import { cachedModels, cacheModels, type ModelInfo } from "./cache.ts";
import { apiKeyOf, type Provider } from "./providers.ts";
import { quirksFor } from "./quirks.ts";
import { servedModels, type Server } from "./served_lists.ts";

const FRESH_MS = 24 * 3600_000;

export async function serverOf({ home, settings }: Config, provider: Provider): Promise<Server> {
  const { name, format, baseUrl } = provider;
  const quirks = quirksFor({ provider: name, model: "" }, {}, settings);
  return { format, baseUrl, quirks, apiKey: await apiKeyOf(home, provider) };
}

/** Lists the models, and tells which base URL served them, since it may need `/v1` added or taken off. */
export async function askServer(
  server: Server,
  signal?: AbortSignal,
): Promise<{ baseUrl: string; models: ModelInfo[] }> {
  const at = async (baseUrl: string) => ({ baseUrl, models: await servedModels({ ...server, baseUrl }, signal) });
  const isWrongUrl = (error: unknown) => error instanceof ModelError && error.fault === "url";
  return await at(server.baseUrl).catch((first) => {
    if (!isWrongUrl(first) || server.format === "ollama") throw first;
    return at(otherBaseUrl(server.baseUrl)).catch((second) => Promise.reject(isWrongUrl(second) ? first : second));
  });
}

/** Caches a new list, with what scans found and with the catalogue's windows where the server gave none. */
export async function rememberModels(home: string, provider: Provider, served: ModelInfo[]): Promise<ModelInfo[]> {
  const before = cachedModels(home, provider), known = new Map(before?.models.map((model) => [model.id, model]));
  const isLocal = provider.preset?.local;
  const catalogue = !isLocal && served.some(({ window }) => !window)
    ? await import("@pydantic/genai-prices")
    : undefined;
  const models = served.map((model): ModelInfo => {
    const { status, ms, problem } = known.get(model.id) ?? {};
    known.delete(model.id);
    return {
      ...model,
      window: model.window ?? catalogue?.calcPrice({}, model.id)?.model.context_window,
      status,
      ms,
      problem,
    };
  });
  // A gateway's list comes and goes with its upstreams. A model that worked stays until a scan finds it gone.
  if (!isLocal) models.push(...known.values().filter(({ status }) => status === "ok"));
  cacheModels(home, provider.name, {
    baseUrl: provider.baseUrl,
    listedAt: Date.now(),
    scannedAt: before?.scannedAt,
    models,
  });
  return models;
}

export interface ListOptions {
  /** Asks the server whatever the cache holds, and fails if it does not answer. */
  fresh?: boolean;
  signal?: AbortSignal;
}

/** Throws a `UserError` that tells a wrong key from a wrong URL from no connection. */
export async function listModels(config: Config, provider: Provider, options: ListOptions = {}): Promise<ModelInfo[]> {
  const cached = options.fresh ? undefined : cachedModels(config.home, provider);
  if (cached && !provider.preset?.local && Date.now() - cached.listedAt < FRESH_MS) return cached.models;
  try {
    const { models } = await askServer(await serverOf(config, provider), options.signal);
    return await rememberModels(config.home, provider, models);
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    if (cached && error.failure.kind === "unavailable") return cached.models;
    throw new UserError(error.message, 1);
  }
}

/** The model to start with: the preset's if it is there, else one that works, else one with tool calling. */
export function firstChoice(models: ModelInfo[], usual?: string): string | undefined {
  const usable = models.filter(({ status }) => status !== "failed");
  const best = usable.find(({ id }) => id === usual) ?? usable.find(({ status, tools }) => status && tools !== false);
  return (best ?? usable.find(({ tools }) => tools) ?? usable[0] ?? models[0])?.id;
}

/** Brings the list up to date, and returns `wanted` or else a model from it. */
export async function servedModel(config: Config, provider: Provider, wanted?: string): Promise<string> {
  // With a model in hand the list is only a help, and the first request will say what is wrong.
  if (wanted) {
    return listModels(config, provider, { signal: AbortSignal.timeout(2000) }).then(() => wanted, () => wanted);
  }
  const model = firstChoice(await listModels(config, provider));
  if (model) return model;
  const remedy = provider.format === "ollama"
    ? "Fetch one with `ollama pull NAME`."
    : "Load one, or name one with --model.";
  throw new UserError(`${provider.name} at ${provider.baseUrl} lists no models. ${remedy}`);
}
