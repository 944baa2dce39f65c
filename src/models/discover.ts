// Finds a provider when the settings name none.

import type { Config } from "../config/config.ts";
import { cachedModels, findModel } from "./cache.ts";
import { NoModelError } from "./errors.ts";
import { findProvider, keyWithoutEndpoint, localServers, type Provider, setUpNames } from "./providers.ts";
import { readSaved } from "./saved.ts";

const PROBE_MS = 1500;

/** The local servers that are running, each with its models. */
async function runningServers(config: Config) {
  const names = new Set([...config.env.OLLAMA_HOST ? ["ollama"] : [], ...localServers().keys()]);
  if (!names.size) return [];
  const { listModels } = await import("./listing.ts");
  const found = await Promise.all([...names].map((name) => {
    const provider = findProvider(config, name)!, signal = AbortSignal.timeout(PROBE_MS);
    return listModels(config, provider, { fresh: true, signal }).then((models) => [{ provider, models }], () => []);
  }));
  return found.flat();
}

export interface Wish {
  model?: string;
  /** Do not look for local servers. */
  offline?: boolean;
}

/** A provider that has `model` if there is one: saved providers first, then vendors' keys, then local servers. */
export async function discoverProvider(
  config: Config,
  { model, offline }: Wish,
): Promise<{ provider: Provider; why: string }> {
  if (config.env.HUBBLE_API_KEY || config.settings.api_key) throw keyWithoutEndpoint();
  const saved = readSaved(config.home);
  const setUp = setUpNames(config).map((name) => findProvider(config, name)!).flatMap((provider) => {
    const { name, preset, key, baseUrl } = provider;
    if (saved.has(name)) return [{ provider, why: "it is a provider that you added" }];
    const isMoved = !preset?.local && baseUrl !== preset?.baseUrl;
    return key || isMoved ? [{ provider, why: `${key?.from ?? preset?.urlName} is set` }] : [];
  });
  const owner = setUp.find(({ provider }) =>
    !model || provider.preset?.family?.test(model) || findModel(cachedModels(config.home, provider)?.models, model)
  );
  if (owner) return owner;

  const running = (offline ? [] : await runningServers(config)).map((server) => (
    { ...server, why: `${server.provider.preset!.title} is running at ${new URL(server.provider.baseUrl).host}` }
  ));
  const best = running.find(({ models }) => model ? findModel(models, model) : models.length) ?? setUp[0] ?? running[0];
  if (best) return best;
  if (config.env.OLLAMA_HOST && (model || offline)) {
    return { provider: findProvider(config, "ollama")!, why: "OLLAMA_HOST is set" };
  }
  throw new NoModelError();
}
