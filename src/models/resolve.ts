// From what the user named, or did not, to a model that a core can call. This is on the start-up path: once a provider
// and a model are both known it makes no request, except to a local server for its context size.

import type { Config } from "../config/config.ts";
import { addressOf } from "../core/providers/address.ts";
import type { ModelTarget } from "../protocol/model.ts";
import { fullName, SCRIPTED, settingsChoice, splitChoice } from "./choice.ts";
import type { Wish } from "./discover.ts";
import { namedProvider, type Provider } from "./providers.ts";
import { targetFor, USUAL_WINDOW } from "./target.ts";

/** The named provider, else the one that the settings imply, else one that Hubble finds. `why` says how it did. */
export async function resolveProvider(
  config: Config,
  name?: string,
  wish: Wish = {},
): Promise<{ provider: Provider; why?: string }> {
  const selected = settingsChoice(config).provider;
  name ??= selected === SCRIPTED ? undefined : selected;
  if (name) return { provider: namedProvider(config, name, name === selected) };
  return await (await import("./discover.ts")).discoverProvider(config, wish);
}

/** `choice` is `[provider:]name`. `chosen` is what to tell the user, if Hubble decided something for them. */
export async function resolveModel(config: Config, choice?: string): Promise<{ target: ModelTarget; chosen?: string }> {
  const named = choice === undefined ? settingsChoice(config) : splitChoice(config, choice);
  if (named.provider === SCRIPTED) {
    const model = named.model ?? "", script = (await import("./script.ts")).readScript(model, config.workspace);
    const contextWindow = config.settings.context_window ?? USUAL_WINDOW;
    return { target: { provider: SCRIPTED, model, format: SCRIPTED, baseUrl: "", contextWindow, script } };
  }
  const { provider, why } = await resolveProvider(config, named.provider, { model: named.model });
  let model = named.model ?? provider.model;
  // These servers are given their context size when they start, so yesterday's list is no guide.
  if (!model || (provider.preset?.local && provider.format !== "ollama")) {
    model = await (await import("./listing.ts")).servedModel(config, provider, model);
  }
  const target = await targetFor(config, provider, model);
  const picked = (why || !named.model) && `Using ${fullName(target)}${why ? `, because ${why}` : ""}.`;
  return { target, chosen: [picked, provider.warning].filter(Boolean).join(" ") || undefined };
}

/** What a core must be allowed to connect to. A proxy that the environment names needs no permission of its own. */
export function hostsOf({ baseUrl }: ModelTarget): string[] {
  if (!baseUrl) return [];
  const { hostname, port } = addressOf(baseUrl);
  return [`${hostname}:${port}`];
}
