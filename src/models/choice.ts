// Which provider and model the user means.

import type { Config } from "../config/config.ts";
import { UserError } from "../protocol/errors.ts";
import { providerName } from "./presets.ts";
import { CUSTOM, providerNames } from "./providers.ts";

export interface Choice {
  provider?: string;
  model?: string;
}

export const SCRIPTED = "scripted";

/** `mistral:7b` is one of Ollama's models, not Mistral's model "7b". */
const OLLAMA_TAG = /^(latest|instruct|text|v\d[\d.]*|[\d.]+[bm](-.*)?)$/;

/** Reads `[provider:]name`. The part before the colon is a provider only if one has that name. */
export function splitChoice(config: Config, typed: string): Choice {
  const text = typed.trim(), colon = text.indexOf(":");
  if (!text) throw new UserError("The model's name is empty. `hubble models` lists the names.");
  if (colon < 0) return { model: text };
  const provider = providerName(text.slice(0, colon)), model = text.slice(colon + 1).trim();
  const isProvider = provider === SCRIPTED || providerNames(config).includes(provider);
  const isTag = provider === "mistral" && OLLAMA_TAG.test(model);
  return isProvider && !isTag ? { provider, model: model || undefined } : { model: text };
}

/** What the settings ask for. The strongest layer that implies a provider picks it, and another's model is ignored. */
export function settingsChoice(config: Config): Choice {
  let provider: string | undefined, model: string | undefined;
  for (const { settings, env } of config.sources.toReversed()) {
    const named = settings.model ? splitChoice(config, settings.model) : {};
    const hasUrl = settings.base_url || env.HUBBLE_BASE_URL;
    const implied = named.provider ??
      (settings.provider ? providerName(settings.provider) : hasUrl ? CUSTOM : undefined);
    if (!provider || !implied || implied === provider) model ??= named.model;
    // A script has no other models to name.
    if (implied !== SCRIPTED || model === named.model) provider ??= implied;
  }
  return { provider, model };
}

/** The name that `resolveModel` turns back into the same model. */
export const fullName = ({ provider, model }: { provider: string; model: string }) => `${provider}:${model}`;
