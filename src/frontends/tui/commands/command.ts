import { UserError } from "../../../protocol/errors.ts";
import { didYouMean } from "../../../text/nearest.ts";
import type { App } from "../app.ts";
import { pick } from "../dialogs/pick.ts";
import type { CommandInfo } from "../input/suggest.ts";
import { listingLines } from "../output/table.ts";

export interface Command extends CommandInfo {
  alias?: string;
  /** It may run in the middle of a turn. */
  anytime?: true;
  /** `args` is the text after the name. What it throws is shown as an error. */
  run(app: App, args: string): unknown;
}

/** Prints rows, or a sentence if there are none. */
export function list({ ui }: App, rows: string[][], otherwise = ""): void {
  if (rows.length) ui.print(listingLines(rows, ui.width));
  else ui.say(otherwise);
}

export function oneOf<T extends string>(given: string, words: readonly T[]): T {
  const word = words.find((word) => word === given.toLowerCase());
  if (word) return word;
  throw new UserError(`"${given}" is not one of: ${words.join(", ")}.${didYouMean(given, words)}`);
}

/** The word that was given, or else the one that the user picks. `about` describes each. */
export async function chosen<T extends string>(
  { ui }: App,
  given: string,
  { title, about, current }: { title: string; about: Record<T, string>; current?: T },
): Promise<T | null> {
  const words = Object.keys(about) as T[];
  if (given) return oneOf(given, words);
  return await pick(ui, {
    title,
    current,
    options: words.map((value) => ({ label: value, detail: about[value], value })),
  });
}

/** Splits arguments at spaces outside quotes, and takes out the switches among them. */
export function parseArgs<Switch extends string>(args: string, switches: readonly Switch[] = []) {
  const all = Array.from(
    args.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g),
    ([, double, single, bare]) => double ?? single ?? bare!,
  );
  const given = all.filter((word) => word.startsWith("--")).map((word) => {
    if (switches.length) return oneOf(word, switches);
    throw new UserError(`This command has no switch ${word}.`);
  });
  return { words: all.filter((word) => !word.startsWith("--")), has: (name: Switch) => given.includes(name) };
}

export function needed(value: string | undefined, usage: string): string {
  if (value) return value;
  throw new UserError(`Use it like this: ${usage}`);
}
