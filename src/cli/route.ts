// Any word that is no command starts a prompt, so a command that goes unrecognised would be sent to the model.

import { distance } from "fastest-levenshtein";
import { UserError } from "../protocol/errors.ts";
import { launchAliases, launchFlags, runFlags, turnFlags } from "./run_flags.ts";

const FLAGS: Record<string, { kind: string }> = { ...launchFlags, ...turnFlags, ...runFlags };
const ALIASES: Record<string, string> = { ...launchAliases, r: "resume" };

function takesValue(flag: string): boolean {
  const name = ALIASES[flag.slice(1)] ?? flag.slice(2).replace(/-\w/g, (part) => part[1]!.toUpperCase());
  return FLAGS[name]?.kind === "parsed";
}

/** The arguments with the command first, which is where the parser looks for it. */
export function commandFirst(args: string[], commands: string[]): string[] {
  if (args[0] === "help" && (args.length === 1 || commands.includes(args[1]!))) return [...args.slice(1), "--help"];
  let index = 0;
  while (/^--?\w/.test(args[index] ?? "")) index += takesValue(args[index]!) ? 2 : 1;
  const [flags, rest] = [args.slice(0, index), args.slice(index)], word = rest[0] ?? "";
  if (flags.includes("-p") || flags.includes("--print")) return word === "resume" ? [...rest, ...flags] : args;
  if (commands.includes(word)) return [...rest, ...flags];

  const meant = word.length > 4 && commands.find((command) => distance(word, command) <= (word.length > 7 ? 2 : 1));
  if (meant && args.length === 1) {
    throw new UserError(
      `There is no command "${word}". Did you mean "${meant}"? For a prompt, write: hubble -- ${word}`,
    );
  }
  return args;
}
