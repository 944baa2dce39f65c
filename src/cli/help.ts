import {
  type Application,
  type CommandContext,
  generateHelpTextForAllCommands,
  proposeCompletions,
} from "@stricli/core";
import { print } from "../platform/stdio.ts";
import { didYouMean } from "../text/nearest.ts";

type App = Application<CommandContext>;

const silent = { process: { stdout: { write() {} }, stderr: { write() {} } } };

/** The first help screen: how to run a task, with its flags, and then the other commands. */
export async function printHelp(app: App): Promise<number> {
  const run = generateHelpTextForAllCommands(app).find(([route]) => route === "hubble run")![1];
  const entries = "getAllEntries" in app.root ? app.root.getAllEntries() : [];
  const commands = entries.filter(({ name, hidden }) => !hidden && name.original !== "run");
  print([
    app.root.brief,
    "",
    "USAGE",
    "  hubble [flags] [prompt]     work in the terminal",
    "  hubble -p [flags] prompt    do one task and print the answer",
    "  hubble COMMAND --help",
    "",
    "COMMANDS",
    ...commands.map(({ name, target }) => `  ${name.original.padEnd(16)}${target.brief}`),
    "",
    run.slice(run.indexOf("FLAGS"), run.indexOf("ARGUMENTS")).trimEnd(),
  ].join("\n"));
  return 0;
}

/** The parser suggests a flag only for a near miss, and in camel case. This names the nearest in every case. */
export async function explain(complaint: string, app: App, args: string[]): Promise<string> {
  const flag = complaint.match(/^No flag registered for (--[^\s,]+)/m)?.[1];
  if (!flag) return complaint;
  const route = args.slice(0, args.findIndex((arg) => arg.startsWith("-")));
  const flags = (await proposeCompletions(app, [...route, "--"], silent))
    .map(({ completion }) => completion.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`));
  return `There is no flag ${flag}.${didYouMean(flag, flags)}`;
}
