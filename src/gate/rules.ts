// The syntax of a rule: `tool` or `tool(pattern)`. What a pattern means is up to the part that judges that effect.

import { UserError } from "../protocol/errors.ts";
import type { Rules } from "../protocol/policy.ts";
import { didYouMean } from "../text/nearest.ts";
import { type Domain, parseDomain } from "./domains.ts";
import { matchesPieces, wildcardPieces } from "./wildcard.ts";

const TOOLS = [
  ...["read_file", "write_file", "edit_file", "grep", "glob", "list_dir", "shell", "job", "todo_write", "task"],
  ...["web_fetch", "web_search", "skill", "list_resources", "read_resource", "find_mcp_tools"],
  ...["git_branch", "git_commit", "git_push", "create_pull_request"],
];

const fold = (name: string) => name.toLowerCase().replaceAll("_", "");

const SPELLINGS = new Map([
  ...TOOLS.map((tool) => [fold(tool), tool] as const),
  ...Object.entries({
    bash: "shell",
    read: "read_file",
    write: "write_file",
    edit: "edit_file",
    multiedit: "edit_file",
    ls: "list_dir",
    agent: "task",
  }),
]);

export interface Rule {
  /** As the user wrote it. */
  text: string;
  names(tool: string): boolean;
  /** Absent where the rule covers every use of the tool. */
  pattern?: string;
  /** From a pattern of the form `domain:HOST`. */
  domain?: Domain;
}

export function parseRule(text: string): Rule {
  const fail = (problem: string) => new UserError(`The rule ${JSON.stringify(text)} ${problem}`);
  const [, given, inner] = text.trim().match(/^([\w*.-]+)\s*(?:\((.*)\))?$/s) ?? [];
  if (!given) throw fail("does not parse. Write TOOL or TOOL(PATTERN), such as shell(npm test*), one rule at a time.");

  const isMcp = /^mcp__./i.test(given);
  const name = isMcp ? `mcp${given.slice(3).replaceAll(".", "_")}` : SPELLINGS.get(fold(given)) ?? given.toLowerCase();
  const pieces = wildcardPieces(isMcp && !/^mcp__.+__|\*/.test(name) ? `${name}__*` : name);
  const names = (tool: string) => matchesPieces(pieces, tool);
  if (!isMcp && !TOOLS.some(names)) throw fail(`names no tool.${didYouMean(given, TOOLS)}`);

  const pattern = inner?.trim();
  if (pattern === undefined || pattern === "*") return { text, names };
  if (!pattern) throw fail(`has an empty pattern. Write ${given} alone to cover every use.`);
  if (isMcp) throw fail(`has a pattern, which MCP rules do not take. Write ${given} alone.`);
  if (/^[^(]*\)[\s,]+\w+\(/.test(pattern)) throw fail("holds several rules. Give each one by itself.");

  const isBareHost = name === "web_fetch" && !pattern.includes("/");
  if (!/^domain:/i.test(pattern) && !isBareHost) return { text, names, pattern };
  const domain = parseDomain(pattern.replace(/^domain:/i, ""));
  if (!domain) throw fail("names no host. Write domain:HOST, domain:HOST:PORT or domain:*.example.com.");
  if (!names("web_fetch") && !names("shell")) throw fail("names a domain, which only web_fetch and shell rules do.");
  return { text, names, pattern, domain };
}

/** Throws a `UserError` for a rule that does not parse or names no tool. */
export function checkRule(text: string): void {
  parseRule(text);
}

export function isValidRule(text: string): boolean {
  try {
    return parseRule(text) !== undefined;
  } catch {
    return false;
  }
}

export type Compiled<T> = Record<keyof Rules, T[]>;

/** Turns each rule that concerns one part of the gate into that part's own form. */
export function compileRules<T>(rules: Rules, compile: (rule: Rule, list: keyof Rules) => T | null): Compiled<T> {
  const list = (name: keyof Rules) => rules[name].flatMap((text) => compile(parseRule(text), name) ?? []);
  return { allow: list("allow"), ask: list("ask"), deny: list("deny") };
}

/** Remembers `make`'s result for as long as its argument lives. Policies and their rules are never changed in place. */
export function cached<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, make(key));
    return known.get(key)!;
  };
}
