// Takes a bash command apart into every program that it would start and every file that it would redirect.
// It sees into substitutions and wrappers, but not into scripts on disk or `python -c`.

import { forEachChild, parse, type Redirect, type SyntaxNode } from "unbash";
import type { Access } from "../path_rules.ts";
import { builtinEvaluates, dependsOnBash, syntaxEvaluates } from "./evaluation.ts";
import { isHarmlessSetting, isHarmlessVariable } from "./variables.ts";
import { baseName, literal, readWord, unknown, type Word } from "./words.ts";
import { unwrap } from "./wrappers.ts";

/** One program with its arguments. A program that cannot be told is an unknown word. */
export interface Part {
  /** The `NAME=value` words in front of it. */
  settings: string[];
  words: [Word, ...Word[]];
  /** Present on a wrapper: what it runs. */
  wraps?: { transparent: boolean; parts: Part[] };
}

export interface Script {
  parts: Part[];
  redirects: { access: Access; target: Word }[];
  /** Where each `cd` or `git -C` leads, in order. */
  moves: Word[];
  /** `doubtful`: it may run more than `parts`. `broken`: it did not parse, and `parts` is a guess. */
  clarity: "clear" | "doubtful" | "broken";
}

/** Wrappers multiply the work, so that it needs a bound. No command written in earnest comes near. */
const MAX_WRAPPERS = 200;

/** Characters that hide text from a reader, or that bash and the parser may split differently. */
const HIDDEN = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/u;

/** To env, any word with `=` in it. One that may split could bring a program with it. */
function isSetting(word: Word): boolean {
  return word.kind === "literal" ? word.text.includes("=") : /^\w+="[^"@]*"$/.test(word.source);
}

function redirectAccesses({ operator, target }: Redirect): Access[] {
  if (!target || /^\/dev\/(null|stdin|stdout|stderr)$/.test(target.text)) return [];
  if (operator.endsWith("&") && /^(\d+-?|-)$/.test(target.text)) return [];
  return operator === "<>" ? ["read", "write"] : [operator.startsWith("<") ? "read" : "write"];
}

export function parseScript(command: string): Script {
  const script: Script = { parts: [], redirects: [], moves: [], clarity: HIDDEN.test(command) ? "doubtful" : "clear" };
  let wrappers = 0, loops = 0, quotesCode = false;
  const doubt = () => script.clarity === "clear" && (script.clarity = "doubtful");
  const anything = (source: string): Part => ({ settings: [], words: [unknown(source)] });

  function partsOf(settings: string[], [program, ...args]: Word[]): Part[] {
    if (!program) return [];
    const part: Part = { settings, words: [program, ...args] };
    if (program.kind !== "literal") return [part];
    if (builtinEvaluates(program.text, args)) doubt();
    if (["cd", "pushd", "popd"].includes(program.text)) {
      script.moves.push(args.length === 1 && loops === 0 && !/^[-+]/.test(args[0]!.text) ? args[0]! : unknown("cd"));
    }
    if (baseName(program) === "git" && args[0]?.text === "-C" && args[1]) script.moves.push(args[1]);
    const wrapping = unwrap(program, args);
    if (!wrapping) return [part];
    if (++wrappers > MAX_WRAPPERS) throw new RangeError("Too many wrappers");
    const takesSettings = ["env", "sudo"].includes(baseName(program));
    const parts = wrapping.commands.flatMap((words) => {
      const start = takesSettings ? words.findIndex((word) => !isSetting(word)) : 0;
      return start < 0 ? [] : partsOf(words.slice(0, start).map((word) => word.text), words.slice(start));
    });
    for (const source of wrapping.scripts) {
      if (source.kind !== "literal") parts.push(anything(source.source));
      else visit(parse(source.text), parts);
    }
    return [{ ...part, wraps: { transparent: wrapping.transparent && parts.length > 0, parts } }];
  }

  function visit(node: SyntaxNode, parts: Part[]): void {
    if (syntaxEvaluates(node) || dependsOnBash(node)) doubt();
    if (node.type === "Script" && node.errors?.length) script.clarity = "broken";
    else if ((node.type === "CommandExpansion" || node.type === "ProcessSubstitution") && !node.script) {
      script.clarity = "broken";
    } else if (node.type === "SingleQuoted" || node.type === "Literal" || node.type === "AnsiCQuoted") {
      quotesCode ||= /\$\(|`/.test(node.value);
    } else if (node.type === "Redirect") {
      for (const access of redirectAccesses(node)) script.redirects.push({ access, target: readWord(node.target!) });
    } else if (node.type === "Command") {
      const assignments = node.prefix.filter((item) => item.type === "Assignment");
      if (!node.name && !assignments.every(({ name }) => isHarmlessVariable(name))) doubt();
      const words = [...node.name ? [node.name] : [], ...node.args].map((item) =>
        item.type === "Word" ? readWord(item) : (isHarmlessSetting(item.text) ? literal : unknown)(item.text)
      );
      parts.push(...partsOf(assignments.map(({ text }) => text), words));
    }
    const repeats = Number(["For", "While", "ArithmeticFor", "Select", "Function"].includes(node.type));
    loops += repeats;
    forEachChild(node, (child) => visit(child, parts));
    loops -= repeats;
  }

  try {
    visit(parse(command), script.parts);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    script.clarity = "broken";
  }
  const hidesCode = script.clarity === "broken" || (script.clarity === "doubtful" && quotesCode);
  if (hidesCode) script.parts.push(anything("…"));
  return script;
}

/** A command for PowerShell or cmd, which Hubble does not parse. Only plain words are clear; the rest is a guess. */
export function guessScript(command: string): Script {
  const parts = command.split(/[;&|\r\n(){}]+/).flatMap((text): Part[] => {
    const [program, ...args] = text.replace(/["'`^]/g, "").match(/\S+/g) ?? [];
    if (!program) return [];
    const runsText = /[$%]|^(iex|invoke-expression|cmd|pwsh|powershell|start|start-process)(\.exe)?$/i.test(program);
    return [{ settings: [], words: [(runsText ? unknown : literal)(program), ...args.map((arg) => literal(arg))] }];
  });
  return { parts, redirects: [], moves: [], clarity: /^[\w ./\\:=-]*$/.test(command) ? "clear" : "doubtful" };
}

/** Every part, wrappers and what they run alike. */
export function everyPart(parts: Part[]): Part[] {
  return parts.flatMap((part) => [part, ...everyPart(part.wraps?.parts ?? [])]);
}

/** The parts that count, with wrappers that change nothing left out. */
export function withoutWrappers(parts: Part[]): Part[] {
  return parts.flatMap((part) => isSeeThrough(part) ? withoutWrappers(part.wraps!.parts) : [part]);
}

export function isSeeThrough(part: Part): boolean {
  return part.wraps?.transparent === true && part.settings.every(isHarmlessSetting);
}
