// The model to go on with when one has failed for good. A conversation moves to another provider only if the user
// wrote that provider's name in their choice of fallback.

import type { Config } from "../config/config.ts";
import { UserError } from "../protocol/errors.ts";
import type { ModelTarget } from "../protocol/model.ts";
import { cachedModels, findModel } from "./cache.ts";
import { fullName, SCRIPTED, splitChoice } from "./choice.ts";
import { listModels } from "./listing.ts";
import { resolveModel, resolveProvider } from "./resolve.ts";

const LIST_MS = 5000;
/** Once this many have failed, the fault is the provider's. */
const MAX_GUESSES = 3;

/** The candidates in order, as full names. A name without a provider means the one that the conversation began on. */
async function* candidates(config: Config, home: string, userChoice: string | undefined, mayGuess: boolean) {
  const named = (choice: string) => {
    const { provider = home, model = "" } = splitChoice(config, choice);
    return { provider, model };
  };
  if (userChoice) yield fullName(named(userChoice));
  if (config.settings.fallback_model === false) return;
  if (config.settings.fallback_model) {
    const choice = named(config.settings.fallback_model);
    // Where the list cannot be had, trying is the only way to find out.
    const models = await resolveProvider(config, choice.provider)
      .then(({ provider }) => listModels(config, provider, { signal: AbortSignal.timeout(LIST_MS) })).catch(() => null);
    if (!models || !choice.model || findModel(models, choice.model)) yield fullName(choice);
  }
  if (!mayGuess) return;
  const { provider } = await resolveProvider(config, home);
  const verified = cachedModels(config.home, provider)?.models.filter(({ status }) => status === "ok") ?? [];
  for (const { id } of verified.sort((a, b) => a.ms! - b.ms!)) yield fullName({ provider: home, model: id });
}

/** `tried` holds the models that failed before this one, oldest first. `userChoice` is from `/fallback`; false is off. */
export async function fallbackFor(
  config: Config,
  failed: ModelTarget,
  tried: ModelTarget[],
  userChoice: string | false | undefined,
): Promise<ModelTarget | null> {
  const { provider } = tried[0] ?? failed, spent = new Set([...tried, failed].map(fullName));
  if (userChoice === false || provider === SCRIPTED) return null;
  for await (const name of candidates(config, provider, userChoice, spent.size <= MAX_GUESSES)) {
    // A fallback that is itself set up wrongly must not hide the failure that called for it.
    const next = await resolveModel(config, name).catch((error) =>
      error instanceof UserError ? null : Promise.reject(error)
    );
    if (next && !spent.has(fullName(next.target))) return next.target;
  }
  return null;
}
