// What a model call costs, from `model_prices` or the price library.

import { join } from "node:path";
import type { ModelPrice } from "@pydantic/genai-prices";
import type { Config } from "../config/config.ts";
import { VERSION } from "../platform/self.ts";
import { readTextFile, writeTextFile } from "../platform/text_files.ts";
import type { ModelTarget } from "../protocol/model.ts";
import type { Usage } from "../protocol/transcript.ts";
import { isRecord, parseJsonOr } from "../text/json.ts";

const FREE: ModelPrice = { input_mtok: 0, output_mtok: 0 };
const LOCAL_PROVIDERS = ["ollama", "llama.cpp", "llamacpp", "lmstudio"];

/** Dollars for a million tokens of each kind, or null if unknown. */
export async function priceOf(config: Config, target: ModelTarget): Promise<ModelPrice | null> {
  const { provider, model } = target;
  const own = config.settings.model_prices[`${provider}:${model}`] ?? config.settings.model_prices[model];
  if (own) {
    const { input, output, cached, cache_write } = own;
    return { input_mtok: input, output_mtok: output, cache_read_mtok: cached, cache_write_mtok: cache_write };
  }
  if (target.format === "scripted") return null;
  if (LOCAL_PROVIDERS.includes(provider)) return FREE;

  // Loading the library costs as much as a third of a start, so its answers are kept for the hour: some prices go by
  // the time of day.
  const path = join(config.home, "cache", "prices.json");
  const stamp = `${VERSION} ${Math.floor(Date.now() / 3_600_000)}`;
  const stored = parseJsonOr(readTextFile(path) ?? "", null);
  const known = isRecord(stored) && stored.stamp === stamp ? stored : { stamp };
  const key = `${provider}:${model}`;
  if (!(key in known)) {
    known[key] = await lookUp(target);
    try {
      writeTextFile(path, JSON.stringify(known), 0o600);
    } catch { /* It is only a cache. */ }
  }
  return known[key] as ModelPrice | null;
}

async function lookUp({ provider, model, baseUrl }: ModelTarget): Promise<ModelPrice | null> {
  const { calcPrice, findProvider } = await import("@pydantic/genai-prices");
  const vendor = findProvider({ providerApiUrl: baseUrl }) ?? findProvider({ providerId: provider });
  return calcPrice({ input_tokens: 0 }, model, { provider: vendor })?.model_price ?? null;
}

export function costOf(price: ModelPrice | null, usage: Usage): number | null {
  if (!price) return null;
  const rate = (kind: string): number | undefined => {
    const entry = price[kind];
    if (typeof entry !== "object") return entry;
    // A long prompt moves the whole call into a dearer tier.
    return entry.tiers.findLast((tier) => usage.promptTokens > tier.start)?.price ?? entry.base;
  };
  const input = rate("input_mtok") ?? 0;
  const { promptTokens, cachedTokens, cacheWriteTokens, completionTokens } = usage;
  return (Math.max(0, promptTokens - cachedTokens - cacheWriteTokens) * input +
    cachedTokens * (rate("cache_read_mtok") ?? input) +
    cacheWriteTokens * (rate("cache_write_mtok") ?? input) +
    completionTokens * (rate("output_mtok") ?? 0)) / 1e6;
}
