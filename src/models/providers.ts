// The providers that are set up, in `providers.json`, the settings or the environment. Nothing here makes a request.

import type { Config, Source } from "../config/config.ts";
import { UserError } from "../protocol/errors.ts";
import type { WireFormat } from "../protocol/model.ts";
import { didYouMean } from "../text/nearest.ts";
import { keyFor, type Layer } from "./key_binding.ts";
import { type Preset, presetAt, presetNamed, PRESETS, providerName } from "./presets.ts";
import { providersPath, readSaved, secretName } from "./saved.ts";
import { bestApiAt, cleanBaseUrl, cleanKey } from "./typed_input.ts";

/** The provider that HUBBLE_BASE_URL, `base_url` or `--base-url` describes. */
export const CUSTOM = "custom";

export interface Provider {
  name: string;
  format: WireFormat;
  baseUrl: string;
  preset?: Preset;
  /** The model to use if none is named. */
  model?: string;
  /** Where its key is: a variable or setting by name, or the key store. */
  key?: { from: string; value: string } | { from: "saved"; value?: undefined };
  /** A sentence on a key that is set but belongs to another endpoint. */
  warning?: string;
}

/** HUBBLE_LOCAL_SERVERS replaces the local servers' usual addresses: `off`, or a list such as `lmstudio=URL`. */
export function localServers(): Map<string, string> {
  const typed = Deno.env.get("HUBBLE_LOCAL_SERVERS")?.trim();
  const locals = PRESETS.filter(({ local }) => local);
  if (!typed) return new Map(locals.map(({ name, baseUrl }) => [name, baseUrl]));
  return new Map(
    typed.toLowerCase() === "off" ? [] : typed.split(",").map((item) => {
      const [name = "", ...url] = item.split("="), preset = locals.find((local) => local.name === providerName(name));
      if (!preset) {
        throw new UserError('HUBBLE_LOCAL_SERVERS should be "off", or a list such as "lmstudio=URL,llama.cpp=URL".');
      }
      return [preset.name, cleanBaseUrl(url.join("="), preset.format, "HUBBLE_LOCAL_SERVERS")];
    }),
  );
}

/** What each source says about a preset, or without one about the custom provider. Strongest first. */
function layersOf(sources: Source[], preset: Preset | undefined, format: WireFormat): Layer[] {
  const urlName = preset ? preset.urlName : "HUBBLE_BASE_URL";
  const keyNames = preset ? preset.keyNames ?? [] : ["HUBBLE_API_KEY"] as const;
  return sources.toReversed().map(({ origin, name, settings, env }) => {
    // `base_url` and `api_key` speak of the `provider` that is set beside them.
    const own = providerName(settings.provider ?? CUSTOM) === (preset?.name ?? CUSTOM) ? settings : {};
    const variable = urlName && env[urlName],
      url = variable || own.base_url,
      keyName = keyNames.find((key) => env[key]);
    return {
      // A vendor's key follows that vendor's variable, but not `base_url`.
      claims: (origin === "user" || origin === "shell") && Boolean(variable || !preset),
      url: url && cleanBaseUrl(url, format, `${variable ? urlName : "The base URL"} in ${name}`),
      key: keyName ? env[keyName] : own.api_key,
      keyName: keyName ?? "api_key",
    };
  });
}

const flagUrl = ({ sources }: Config) => sources.find(({ origin }) => origin === "flags")?.settings.base_url;

/**
 * The provider of that name, or undefined if nothing says where it is. `isSelected`: it is the one that `--base-url`
 * speaks of.
 */
export function findProvider(config: Config, name: string, isSelected = false): Provider | undefined {
  const saved = readSaved(config.home).get(name), preset = presetNamed(name);
  if (!saved && !preset && name !== CUSTOM) return undefined;
  const format = saved?.format ?? preset?.format ?? "chat";
  const layers = preset || name === CUSTOM ? layersOf(config.sources, preset, format) : [];
  const savedUrl = saved && cleanBaseUrl(saved.base_url, format, `"${name}" in ${providersPath(config.home)}`);
  const usualUrl = (preset?.local && localServers().get(name)) || preset?.baseUrl;
  const typedUrl = isSelected || name === CUSTOM ? flagUrl(config) : undefined;
  const flagged = typedUrl && cleanBaseUrl(typedUrl, format, "--base-url");
  const baseUrl = flagged || (layers.find(({ url }) => url)?.url ?? savedUrl ?? usualUrl);
  if (!baseUrl) return undefined;

  const provider: Provider = {
    name,
    ...name === CUSTOM && !saved ? bestApiAt(baseUrl) : { format, baseUrl },
    preset: preset ?? presetAt(baseUrl),
  };
  provider.model = saved?.model ?? provider.preset?.model;
  const own = keyFor(baseUrl, layers, usualUrl ?? flagged);
  // HUBBLE_API_KEY with no endpoint of its own is the way to give `--base-url` a key.
  const general = flagged ? keyFor(baseUrl, layersOf(config.sources, undefined, format), flagged).bound : undefined;
  const bound = own.bound ?? general, value = bound && cleanKey(bound.key, bound.keyName);
  if (value) provider.key = { from: bound.keyName, value };
  else if (saved?.has_key && baseUrl === savedUrl) provider.key = { from: "saved" };
  else if (own.withheld || saved?.has_key) {
    const key = own.withheld?.keyName ?? "The saved key";
    const { host } = new URL(baseUrl);
    provider.warning = `${key} is not sent to ${host}, because it was not set up together with that URL.`;
  }
  return provider;
}

export function providerNames(config: Config): string[] {
  return [...new Set([...readSaved(config.home).keys(), CUSTOM, ...PRESETS.map(({ name }) => name)])];
}

/** Like `findProvider`, for a name that the user gave. It throws if the provider cannot be used. */
export function namedProvider(config: Config, name: string, isSelected = false): Provider {
  const provider = findProvider(config, name, isSelected);
  if (!provider && name === CUSTOM) throw keyWithoutEndpoint();
  if (!provider) {
    const remedy = "`hubble provider list` shows them, and `hubble provider add` adds one.";
    throw new UserError(`There is no provider "${name}".${didYouMean(name, providerNames(config))} ${remedy}`);
  }
  const { preset, key, baseUrl } = provider;
  if (!key && preset?.name === name && !preset.local && baseUrl === preset.baseUrl) {
    const variable = preset.keyNames ? `Set ${preset.keyNames.join(" or ")}, or run` : "Run";
    throw new UserError(`There is no key for ${preset.title}. ${variable} \`hubble provider add ${name}\`.`);
  }
  return provider;
}

export function keyWithoutEndpoint(): UserError {
  return new UserError(
    "A key needs an endpoint, and none is set. Set HUBBLE_BASE_URL (or base_url) to your provider's URL, " +
      "or run `hubble provider add`.",
  );
}

/** The names of the providers that the user has set up, saved ones first. */
export function setUpNames(config: Config): string[] {
  const { env, settings } = config;
  const inEnv = PRESETS.filter(({ keyNames = [], urlName }) =>
    keyNames.some((key) => env[key]) || (urlName && env[urlName])
  );
  const selected = providerName(settings.provider ?? "");
  const more = [...findProvider(config, CUSTOM) ? [CUSTOM] : [], ...presetNamed(selected) ? [selected] : []];
  return [...new Set([...readSaved(config.home).keys(), ...more, ...inEnv.map(({ name }) => name)])];
}

export async function apiKeyOf(home: string, { name, baseUrl, key }: Provider): Promise<string | undefined> {
  if (!key || key.value) return key?.value;
  const secret = await (await import("../keys/store.ts")).getSecret(home, secretName(name, baseUrl));
  if (secret) return secret;
  const remedy = `Unlock or start the credential store, or run \`hubble provider add ${name}\` again.`;
  throw new UserError(`The saved key of ${name} for ${baseUrl.split("?")[0]} cannot be found. ${remedy}`);
}
