// Which model works, and how.

import { saveSetting } from "../../../config/save.ts";
import { type Persona, PERSONAS } from "../../../config/settings.ts";
import { fullName, SCRIPTED, splitChoice } from "../../../models/choice.ts";
import { describeModels } from "../../../models/describe.ts";
import { listModels } from "../../../models/listing.ts";
import { findProvider, setUpNames } from "../../../models/providers.ts";
import { resolveModel, resolveProvider } from "../../../models/resolve.ts";
import { isScanDue, scanModels } from "../../../models/scan.ts";
import { messageOf, UserError } from "../../../protocol/errors.ts";
import { type Effort, EFFORTS } from "../../../protocol/model.ts";
import type { App } from "../app.ts";
import { pick } from "../dialogs/pick.ts";
import { describeModel } from "../dialogs/provider_wizard.ts";
import { gridLines } from "../output/table.ts";
import { plural } from "../terminal/text.ts";
import { hang } from "../terminal/width.ts";
import { chosen, type Command, oneOf } from "./command.ts";

const LIST_WAIT_MS = 5000;

async function currentProvider({ session: { config, status } }: App) {
  if (status.provider === SCRIPTED) throw new UserError("A scripted model has no provider. /model chooses another.");
  return (await resolveProvider(config, status.provider)).provider;
}

/** A name without a provider means the present one's. */
function qualified({ session: { config, status } }: App, typed: string): string {
  return splitChoice(config, typed).provider || status.provider === SCRIPTED ? typed : `${status.provider}:${typed}`;
}

/** Offers the models of every provider that is set up, or of one. */
export async function pickModel(app: App, only?: string): Promise<string | null> {
  const { ui, session: { config, status } } = app;
  // The present provider may be a script, or have been removed.
  const present = findProvider(config, status.provider) ? [status.provider] : [];
  const names = only ? [only] : [...new Set([...present, ...setUpNames(config)])];
  const lists = await ui.during("Listing models", (stop) =>
    Promise.all(names.map(async (name) => {
      try {
        const { provider } = await resolveProvider(config, name);
        const models = await listModels(config, provider, {
          signal: AbortSignal.any([stop, AbortSignal.timeout(LIST_WAIT_MS)]),
        });
        return models.map((model) => {
          const value = fullName({ provider: name, model: model.id });
          return { label: value, detail: describeModel(model), value };
        });
      } catch (error) {
        stop.throwIfAborted();
        ui.notice("warning", `${name}: ${messageOf(error)}`);
        return [];
      }
    })));
  const more = (
    query: string,
  ) => [{ label: query, detail: "not listed", value: only ? `${only}:${query}` : qualified(app, query) }];
  return await pick(ui, { title: "Choose a model", options: lists.flat(), current: fullName(status), more });
}

/** Switches to a model, and saves the choice. */
export async function useModel({ session, ui }: App, model: string): Promise<void> {
  await ui.during("Switching", () => session.setModel({ model }));
  const name = fullName(session.status), isSaved = session.status.provider !== SCRIPTED;
  if (isSaved) await saveSetting(session.config, "user", ["model"], name);
  const rival = session.config.sources.findLast(({ origin, settings, env }) =>
    env.HUBBLE_MODEL || (origin === "project" && settings.model)
  );
  const unless = rival ? ` that do not get one from ${rival.env.HUBBLE_MODEL ? "HUBBLE_MODEL" : rival.name}` : "";
  ui.say(`The model is ${name}${isSaved ? `, also for new sessions${unless}` : ""}.`);
}

export const model: Command = {
  name: "model",
  args: "[name]",
  about: "Switch the model, and save the choice",
  async run(app, given) {
    const name = given ? qualified(app, given) : await pickModel(app);
    if (name) await useModel(app, name);
  },
};

/** Tries each of the provider's models, with the progress in the status line. */
async function scan(app: App): Promise<void> {
  const { ui, extras } = app, provider = await currentProvider(app);
  if (extras.background) return ui.say("A scan is already running.");
  const show = (text?: string) => (extras.background = text, ui.refresh());
  show("scanning models");
  try {
    const onProgress = (done: number, total: number) => show(`scanning models ${done}/${total}`);
    const found = await scanModels(app.session.config, provider, { signal: app.leaving.signal, onProgress });
    const working = found.filter(({ status }) => status === "ok").length;
    ui.notice("info", `${working} of ${plural(found.length, "model")} answered. /models lists them.`);
  } finally {
    show();
  }
}

export async function scanIfDue(app: App): Promise<void> {
  const { config, status } = app.session;
  if (status.provider !== SCRIPTED && isScanDue(config, await currentProvider(app))) await scan(app);
}

export const models: Command = {
  name: "models",
  args: "[refresh]",
  words: ["refresh"],
  about: "List the provider's models, or try each of them",
  anytime: true,
  async run(app, args) {
    if (args && oneOf(args, ["refresh"])) return void scan(app).catch((error) => app.fail(error));
    const { ui, session: { config } } = app, provider = await currentProvider(app);
    const found = await ui.during("Listing models", (signal) => listModels(config, provider, { signal }));
    ui.print(hang("  ", gridLines(describeModels(provider.name, found), [null, "right"], ui.width - 2)));
  },
};

export const fallback: Command = {
  name: "fallback",
  args: "[name|off|auto]",
  words: ["off", "auto"],
  about: "Choose the model to go on with if this one fails",
  anytime: true,
  async run(app, given) {
    const { session, ui } = app, word = given.toLowerCase();
    if (word === "off" || word === "auto") session.setFallback(word === "off" ? false : undefined);
    else if (given) session.setFallback(fullName((await resolveModel(session.config, qualified(app, given))).target));
    const choice = session.status.fallback ?? session.config.settings.fallback_model;
    ui.say(
      `The fallback is ${
        choice === false ? "off" : choice ?? "automatic: the fastest model that /models refresh found working"
      }.`,
    );
  },
};

export const effort: Command = {
  name: "effort",
  args: "[level]",
  words: EFFORTS,
  about: "Set how much the model reasons",
  async run(app, given) {
    const about = Object.fromEntries(EFFORTS.map((level) => [level, ""])) as Record<Effort, string>;
    const effort = await chosen(app, given, { title: "Choose the effort", about, current: app.session.status.effort });
    if (!effort) return;
    await app.session.setModel({ effort });
    app.ui.say(`The effort is ${effort}.`);
  },
};

const ROLES: Record<Persona, string> = {
  code: "Write and change code",
  debug: "Find the cause of a fault",
  review: "Look for problems in code",
  architect: "Design before building",
  chat: "Talk it over",
};

export const persona: Command = {
  name: "persona",
  args: "[name]",
  words: PERSONAS,
  about: "Set how the model works",
  anytime: true,
  async run(app, given) {
    const name = await chosen(app, given, {
      title: "Choose a persona",
      about: ROLES,
      current: app.session.status.persona,
    });
    if (!name) return;
    app.session.setPersona(name);
    app.ui.say(`The persona is ${name}.`);
  },
};
