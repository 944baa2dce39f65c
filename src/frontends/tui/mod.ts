// The terminal UI. This file and its imports are all that loads before the input line is drawn and takes keys.

import { VERSION } from "../../platform/self.ts";
import { onStopSignal } from "../../platform/signals.ts";
import type { SessionRequest } from "../../session/open.ts";
import type { Prompt } from "../../session/turn.ts";
import { Composer } from "./input/composer.ts";
import { bold, dim } from "./terminal/style.ts";
import { wrap } from "./terminal/width.ts";
import { Ui } from "./ui.ts";

export interface TerminalStart {
  prompt?: Prompt;
  /** Let the user choose the session to resume. */
  pick?: boolean;
  /** The answer to the question that the resumed session saved. */
  decision?: "approved" | "rejected";
}

const INTERRUPTED = 130, HUNG_UP = 129;

/** Resolves to the exit code. */
export async function runTerminal(request: SessionRequest, start: TerminalStart): Promise<number> {
  const ending = Promise.withResolvers<number>();
  using ui = new Ui(() => ending.resolve(HUNG_UP));
  // A Ctrl+C in the user's editor reaches Hubble too, and is not meant for it.
  using _signals = onStopSignal((code) => void (code === INTERRUPTED && ui.isAway || ending.resolve(code)));
  const composer = new Composer(ui, () => ending.resolve(0));
  if (start.prompt) {
    const images = (start.prompt.images ?? []).map((image) => composer.clippings.image(image));
    composer.queue.push(composer.clippings.expand([start.prompt.text, ...images].join(" ")));
  }
  ui.print(wrap(`${bold("Hubble")} ${dim(`${VERSION} · /help for commands and keys`)}`, ui.width));
  ui.views.push(composer);
  ui.draw();

  await ui.breathe();
  const { App } = await import("./app.ts");
  await ui.breathe();
  const app = new App(ui, composer, ending);
  app.start(request, start).catch(ending.reject);
  let code = 1;
  try {
    return code = await ending.promise;
  } finally {
    await app.close(code > 128 ? "interrupt" : "exit");
  }
}
