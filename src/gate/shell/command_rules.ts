// Matches `shell(…)` rules against the parts of a command. A rule that restricts is tried on every spelling of a part;
// a rule that allows must fit the part as it will run.

import type { Rules } from "../../protocol/policy.ts";
import { cached, compileRules } from "../rules.ts";
import { matchesPieces, wildcardPieces } from "../wildcard.ts";
import { isSeeThrough, type Part } from "./parse.ts";
import { isHarmlessSetting } from "./variables.ts";
import { baseName, literal, spelled, trustedName, unknown, type Word } from "./words.ts";

export interface CommandRule {
  text: string;
  /** Alternatives, each as the pieces between its wildcards. Absent where the rule covers every command. */
  patterns?: string[][];
}

export const commandRules = cached((rules: Rules) =>
  compileRules(rules, ({ text, names, pattern, domain }, list): CommandRule | null => {
    if (!names("shell") || domain) return null;
    if (pattern === undefined) return { text };
    // `git push:*` and `git push *` both mean those words, with or without more.
    const prefix = pattern.match(/^(.*[^ ])[: ]\*$/s)?.[1];
    const patterns = prefix === undefined ? [pattern] : [pattern, prefix, `${prefix} *`];
    const folded = list === "allow" ? [] : patterns.map((each) => each.replace(/^\S+/, (name) => name.toLowerCase()));
    return { text, patterns: [...new Set([...patterns, ...folded])].map(wildcardPieces) };
  })
);

export function matchesText({ patterns }: CommandRule, text: string): boolean {
  return patterns?.some((pieces) => matchesPieces(pieces, text)) ?? true;
}

/** git's arguments from its subcommand on. An alias defined on the spot could be any subcommand. */
export function gitSubcommand(args: Word[]): Word[] {
  let at = 0;
  while (args[at]?.text.startsWith("-")) {
    at += /^(-[cC]|--git-dir|--work-tree|--namespace)$/.test(args[at]!.text) ? 2 : 1;
  }
  return args.slice(0, at).some(({ text }) => /(^|=)alias\./i.test(text)) ? [unknown("alias")] : args.slice(at);
}

function spellings({ words }: Part): Word[][] {
  const [program, ...args] = words;
  if (program.kind !== "literal") return [words];
  const name = literal(baseName(program));
  return [words, [name, ...args], ...name.text === "git" ? [[name, ...gitSubcommand(args)]] : []];
}

/** The first of some deny or ask rules that covers the part. */
export function restriction(rules: CommandRule[], part: Part): CommandRule | undefined {
  if (rules.length === 0) return undefined;
  const texts = spellings(part).flatMap((words) => [words.map((word) => word.text), words.map((word) => word.source)]);
  const lines = [...texts, [...part.settings, ...texts[0]!]].map((words) => words.join(" "));
  return rules.find((rule) => lines.some((line) => matchesText(rule, line)));
}

/** The first that would cover it if its expansions came out a certain way, as `git $x` may be `git push`. */
export function possibleRestriction(rules: CommandRule[], part: Part): CommandRule | undefined {
  if (part.words[0].kind !== "literal") return rules[0];
  if (rules.length === 0) return undefined;
  const starts = spellings(part).flatMap((words) => {
    const at = words.findIndex((word) => word.kind !== "literal");
    return at < 0 ? [] : [[...words.slice(0, at).map((word) => word.text), words[at]!.pieces[0]].join(" ")];
  });
  const fits = ([head = "", ...rest]: string[], start: string) =>
    head.startsWith(start) || `${head} ` === start || (head !== "" && rest.length > 0 && start.startsWith(head));
  return rules.find((rule) => rule.patterns?.some((pieces) => starts.some((start) => fits(pieces, start))));
}

/** The part as allow rules spell it. Settings that could change what runs stay in, so that a rule must name them. */
export function spelledPart({ settings, words: [program, ...args] }: Part): string[] {
  const name = program.kind === "literal" ? literal(trustedName(program)) : program;
  return [...settings.every(isHarmlessSetting) ? [] : settings, ...[name, ...args].map(spelled)];
}

function fitsProgram(pieces: string[], part: Part): boolean {
  if (pieces.length === 1) return true;
  // A wildcard must not run on from a setting to any program, nor from `node*` to `node_modules/.bin/other`.
  const head = pieces[0]!, program = spelled(literal(trustedName(part.words[0])));
  if (head.includes(`${program} `) || head.endsWith(program)) return true;
  if (!part.settings.every(isHarmlessSetting)) return false;
  return !program.includes("/") || (pieces.join("").split(" ")[0]!.includes("/") && !program.includes(".."));
}

/** Whether the pattern spells out the program that a wrapper runs, as `sudo apt *` does and `sudo *` does not. */
function namesInner(pieces: string[], { words, wraps }: Part): boolean {
  if (pieces.length === 1) return true;
  const inner = wraps!.parts.at(-1), at = inner && !inner.wraps ? words.indexOf(inner.words[0]) : -1;
  const isTail = at > 0 && wraps!.parts.every((part) => part.words.includes(words.at(-1)!));
  return isTail && pieces[0]!.includes(words.slice(0, at + 1).map(spelled).join(" "));
}

/** The allow rules that cover a part, and what is left of it that none covers. */
export function coverage(rules: CommandRule[], part: Part): { used: CommandRule[]; open: Part[] } {
  const sources = [...part.settings, ...part.words.map((word) => word.source)];
  const lines = part.words[0].kind === "literal" ? [spelledPart(part).join(" "), sources.join(" ")] : [];
  const find = (test: (pieces: string[]) => boolean) =>
    rules.find((rule) =>
      rule.patterns?.some((pieces) =>
        lines.some((line) => matchesPieces(pieces, line)) && fitsProgram(pieces, part) && test(pieces)
      )
    );
  const whole = find((pieces) => !part.wraps || namesInner(pieces, part));
  if (whole) return { used: [whole], open: [] };
  const outer = part.wraps && find(() => true);
  if (!outer && !isSeeThrough(part)) return { used: [], open: [part] };
  const inner = part.wraps!.parts.map((each) => coverage(rules, each));
  const used = [...outer ? [outer] : [], ...inner.flatMap((each) => each.used)];
  return { used, open: inner.flatMap((each) => each.open) };
}
