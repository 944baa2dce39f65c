// Where bash takes data for code. With `x='a[$(cmd)]'`, each of `$((x))`, `${!x}`, `${y:x}`, `[[ x -eq 0 ]]` and
// `printf -v "$x"` runs cmd, though no command substitution shows in the parsed command.

import type { SyntaxNode } from "unbash";
import { isHarmlessSetting, isHarmlessVariable } from "./variables.ts";
import type { Word } from "./words.ts";

const isNumeric = (text = "") => /^[\d\s()+*/%<>=!-]*$/.test(text);

/** Whether this piece of syntax may run code that it does not show, or change what a later name means. */
export function syntaxEvaluates(node: SyntaxNode): boolean {
  switch (node.type) {
    case "ArithmeticExpansion":
      return !isNumeric(node.text.slice(1));
    case "ParameterExpansion": {
      const { prefix, index, operation } = node;
      if (prefix === "!" || !(isNumeric(index?.text) || index?.text === "@")) return true;
      if (operation?.type === "Slice") return !isNumeric(operation.offset.text) || !isNumeric(operation.length?.text);
      // Bash reads quotes and braces inside `${…}` by rules of its own, which differ between versions.
      if (/['"`\\{(]/.test(node.text.slice(2))) return true;
      return operation?.type === "Transform" || operation?.type === "Unknown" || !!operation?.operator.endsWith("=");
    }
    case "Assignment":
      return node.index !== undefined || node.value.type === "ArrayValue";
    case "For":
      return !isHarmlessVariable(node.name.text);
    case "TestCommand":
    case "ArithmeticCommand":
    case "ArithmeticFor":
    case "Select":
    case "Coproc":
    case "Function":
    case "FileDescriptorVariable":
    case "ExtendedGlob":
    case "LocaleString":
      return true;
    default:
      return false;
  }
}

/** Where bash is missing, commands run in `sh`. To it, `a &>b c` is two commands and `$'…'` is no quote of its own. */
export function dependsOnBash(node: SyntaxNode): boolean {
  if (node.type !== "Command") return node.type === "AnsiCQuoted";
  const redirect = node.suffix.find((item) => item.type === "Redirect" && item.operator.startsWith("&>"));
  return redirect !== undefined && node.args.some(({ pos }) => pos > redirect.pos);
}

const STATEFUL = new Set([
  ...["declare", "typeset", "local", "readonly", "let", "unset", "mapfile", "readarray", "getopts"],
  ...["alias", "hash", "enable", "shopt", "compgen", "complete", "bind", "fc", "history", "jobs"],
]);

function testEvaluates(args: Word[]): boolean {
  if (args.every((word) => word.kind === "literal")) return args.some(({ text }) => text === "-v" || text === "-R");
  // An expansion is safe where it stays one word and a literal operator settles what that word is.
  const isOneWord = (word: Word) => word.kind === "literal" || /^"[^"@]*"$/.test(word.source);
  const operator = args.length === 2 || args.length === 3 ? args.at(-2)!.text : "";
  return !args.every(isOneWord) || !/^(-[defnsxzL]|-(eq|ne|lt|le|gt|ge)|!?=)$/.test(operator);
}

/** The same question for a builtin, which may take a word for the name of a variable. */
export function builtinEvaluates(name: string, args: Word[]): boolean {
  const every = (test: (text: string) => boolean) => args.every((word) => word.kind === "literal" && test(word.text));
  switch (name) {
    case "test":
      return testEvaluates(args);
    case "[":
      return testEvaluates(args.slice(0, -1));
    case "printf":
      return args[0] !== undefined && (args[0].kind !== "literal" || /^-v|%[^a-z%]*n/.test(args[0].text));
    case "read":
      return !every((text) => text === "-r" || isHarmlessVariable(text));
    case "export":
      return !every(isHarmlessSetting);
    case "set":
      return !every((text) => /^([-+][eux]*o?|pipefail)$/.test(text));
    case "wait":
      return !args.every(({ text }) => /^(%?\d+|\$!)$/.test(text));
    default:
      return STATEFUL.has(name);
  }
}
