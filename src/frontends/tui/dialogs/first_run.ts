// With no model configured: set one up, or look round first on the scripted one.

import type { Config } from "../../../config/config.ts";
import { saveSetting } from "../../../config/save.ts";
import { prepareTour, TOUR_LABEL } from "../../../session/tour.ts";
import type { App } from "../app.ts";
import { pick } from "./pick.ts";
import { PROVIDER_OPTIONS, setUpProvider } from "./provider_wizard.ts";

const TOUR = { label: "Take a tour first", detail: "on a scripted model, with no key", value: "?" };

/** Resolves to whether there is a model now. */
export async function firstRun(app: App, config: Config): Promise<boolean> {
  const { ui } = app;
  ui.say("Welcome. Hubble needs a model to work with.");
  while (true) {
    const name = await pick(ui, {
      title: "Choose a provider",
      options: [TOUR, ...PROVIDER_OPTIONS],
      current: PROVIDER_OPTIONS[0]!.value,
    });
    if (name === null) return false;
    const model = name === TOUR.value ? await takeTour(app) : await setUpProvider(ui, config, name);
    if (model) return await saveSetting(config, "user", ["model"], model);
  }
}

async function takeTour(app: App): Promise<void> {
  using stack = new DisposableStack();
  const { request, prompt: text } = stack.use(prepareTour()), tidy = () => stack.dispose();
  // Hubble may be left in the middle of the tour.
  addEventListener("unload", tidy);
  app.ui.notice("warning", TOUR_LABEL);
  await app.open(request, { quietly: true });
  app.turns.send({ typed: text, text, images: [] }, { text });
  await app.turns.running;
  await app.closeSession("exit");
}
