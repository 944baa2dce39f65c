import { addressOf } from "../core/providers/transport.ts";
import type { Config } from "../config/config.ts";
import type { ModelTarget } from "../protocol/model.ts";
import { NoModelError } from "./errors.ts";

export async function resolveModel(
  config: Config,
  choice = config.settings.model,
): Promise<{ target: ModelTarget; chosen?: string }> {
  const { settings, env } = config;
  const contextWindow = settings.context_window ?? 128_000;
  if (choice?.startsWith("scripted:")) {
    const model = choice.slice("scripted:".length), { readScript } = await import("./script.ts");
    return {
      target: {
        provider: "scripted",
        model,
        format: "scripted",
        baseUrl: "",
        contextWindow,
        script: readScript(model, config.workspace),
      },
    };
  }
  const baseUrl = settings.base_url ?? env.HUBBLE_BASE_URL;
  if (!baseUrl || !choice) throw new NoModelError();
  const { max_tokens: maxTokens, temperature, effort } = settings;
  return {
    target: {
      provider: "custom",
      model: choice,
      format: "chat",
      baseUrl,
      apiKey: env.HUBBLE_API_KEY,
      contextWindow,
      maxTokens,
      temperature,
      effort,
    },
  };
}

/** What a core must be allowed to connect to. */
export function hostsOf({ baseUrl }: ModelTarget): string[] {
  if (!baseUrl) return [];
  const { hostname, port } = addressOf(baseUrl);
  return [`${hostname}:${port}`];
}
