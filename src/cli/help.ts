import { type Application, type CommandContext, proposeCompletions, run } from "@stricli/core";
import { print } from "../platform/stdio.ts";
import { didYouMean } from "../text/nearest.ts";

type App = Application<CommandContext>;

const silent = { process: { stdout: { write() {} }, stderr: { write() {} } } };

/** The first help screen: how to run a task, with its flags, and then the other commands. */
export async function printHelp(app: App): Promise<number> {
  let help = "";
  await run(app, ["__run", "--help"], { process: { ...silent.process, stdout: { write: (text) => help += text } } });
  const entries = "getAllEntries" in app.root ? app.root.getAllEntries() : [];
  const commands = entries.filter(({ hidden }) => !hidden);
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
    help.slice(help.indexOf("FLAGS"), help.indexOf("ARGUMENTS")).trimEnd(),
  ].join("\n"));
  return 0;
}

/** The parser suggests a flag only for a near miss, and in camel case. This names the nearest in every case. */
export async function explain(complaint: string, app: App, args: string[]): Promise<string> {
  if (complaint.startsWith("Too many arguments")) {
    return `${complaint}. "${args[0]}" is a command; to send these words as a prompt, put them in quotes.`;
  }
  const flag = complaint.match(/^No (?:flag|alias) registered for (-[^\s,]+)/m)?.[1];
  if (!flag) return complaint;
  const route = args.slice(0, args.findIndex((arg) => arg.startsWith("-")));
  const flags = (await proposeCompletions(app, [...route, "--"], silent))
    .filter(({ completion }) => completion !== "--")
    .map(({ completion }) => completion.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`));
  return `There is no flag ${flag}.${flag.startsWith("--") ? didYouMean(flag, flags) : " --help lists them."}`;
}
