// Starting, shortening, saving and leaving a conversation.

import { absolutePath } from "../../../platform/paths.ts";
import { exportHistory, formatOf, saveExport } from "../../../session/export.ts";
import { oneLine } from "../../../text/printable.ts";
import { pickSession } from "../dialogs/session_picker.ts";
import type { Command } from "./command.ts";

export const clear: Command = {
  name: "clear",
  alias: "new",
  about: "Start a new conversation",
  async run(app) {
    await app.switchTo(undefined, "clear");
    app.ui.say("This is a new conversation.");
  },
};

export const compact: Command = {
  name: "compact",
  args: "[focus]",
  about: "Summarise the conversation to free the context",
  async run(app, focus) {
    const shrank = await app.during("Compacting", () => app.session.compact(focus || undefined));
    if (!shrank) app.ui.say("Nothing was compacted.");
  },
};

export const resume: Command = {
  name: "resume",
  args: "[id]",
  about: "Go on with an earlier session",
  async run(app, given) {
    const { config: { home, workspace }, id: current } = app.session;
    const id = given || await pickSession(app.ui, home, workspace, current);
    if (id) await app.switchTo(id, "resume");
  },
};

export const exportSession: Command = {
  name: "export",
  args: "[file]",
  about: "Save the conversation as Markdown or .jsonl",
  anytime: true,
  run({ session, ui }, given) {
    const [first] = session.requests();
    if (!first) return ui.say("There is nothing to export yet.");
    const name = given.replace(/^(["'])(.*)\1$/, "$2") || `hubble-${session.id}.md`;
    const path = absolutePath(name, session.status.policy.workspace);
    saveExport(path, exportHistory(oneLine(first.text, 80), session.history(), formatOf(path)));
    ui.say(`Wrote ${path}.`);
  },
};

export const exit: Command = {
  name: "exit",
  alias: "quit",
  about: "Leave",
  anytime: true,
  run: (app) => app.ending.resolve(0),
};
