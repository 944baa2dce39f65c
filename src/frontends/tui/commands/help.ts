import { promptCommands } from "../submit.ts";
import { type Command, list } from "./command.ts";

const KEYS = [
  ["Enter", "Send. While Hubble works, steer it at its next step"],
  ["Shift+Enter, Ctrl+J", "New line; so does \\ before Enter"],
  ["Esc, Ctrl+C", "Stop the turn"],
  ["Shift+Tab", "Cycle the mode: default, accept-edits, plan"],
  ["↑ ↓, Ctrl+R", "Go through the history, or search it"],
  ["Ctrl+O", "Show a call's whole output, or the reasoning"],
  ["Ctrl+G", "Write the message in $EDITOR"],
  ["Alt+V", "Paste an image"],
  ["Ctrl+D", "Leave"],
  ["@path", "Attach a file, folder or image"],
  ["!command", "Run a command in the sandbox"],
  ["#note", "Add a line to HUBBLE.md"],
];

export const helpFor = (commands: () => Command[]): Command => ({
  name: "help",
  about: "List the commands and keys",
  anytime: true,
  run(app) {
    const all = [...commands(), ...promptCommands(app)];
    list(app, all.map(({ name, args = "", about }) => [`/${name} ${args}`.trim(), about]));
    list(app, KEYS);
  },
});
