// The one loader of Markdown files with front matter: commands, agents and skills.

import { FAILSAFE_SCHEMA, load } from "js-yaml";
import * as v from "valibot";
import { explainIssue } from "../config/issues.ts";
import { readTextFile } from "../platform/text_files.ts";
import { messageOf } from "../protocol/errors.ts";

/**
 * After any key but those that take a name or a list, people write prose, with colons, brackets and `#`, and expect it
 * to stay prose. A value that is quoted, or that opens a block, is YAML already.
 */
const PROSE =
  /^(?!(?:name|tools|model|capability)[ \t]*:)([\w-]+)[ \t]*:[ \t]+(?!(?:["'|>]\S*|[[{]|(["']).*\2)[ \t]*$)(?=\S)/gim;

/** Throws an error that names the file and the cause. */
export function readMarkdown<T>(
  path: string,
  schema: v.GenericSchema<unknown, T>,
): T & { body: string } {
  const text = (readTextFile(path) ?? "").trimStart();
  const match = text.match(/^---[ \t]*\n([^]*?\n)??---[ \t]*(?:\n|$)/);
  if (!match && /^---[ \t]*\n[\w-]+:/.test(text)) throw new Error(`${path}: the front matter has no closing "---".`);
  const fields = match?.[1] ? parseFrontMatter(match[1], path) : {};
  const parsed = v.safeParse(schema, fields);
  if (!parsed.success) throw new Error(`${path}: ${explainIssue(parsed.issues[0], schema)}`);
  return { ...parsed.output, body: text.slice(match?.[0].length).trim() };
}

function parseFrontMatter(text: string, path: string): Record<string, unknown> {
  let fields: unknown;
  try {
    // The failsafe schema keeps `no` and `1.10` as the text that they are.
    fields = load(text.replaceAll("\u00a0", " ").replace(PROSE, "$1: >-\n "), { schema: FAILSAFE_SCHEMA }) ?? {};
  } catch (error) {
    throw new Error(`${path}: the front matter is not valid YAML: ${messageOf(error).split(/ \(\d+:\d+\)|\n/)[0]}.`);
  }
  if (typeof fields !== "object" || Array.isArray(fields)) {
    throw new Error(`${path}: the front matter must be lines of "key: value".`);
  }
  const given = Object.entries(fields as object).filter(([, value]) => value !== "" && value !== null);
  return Object.fromEntries(given.map(([key, value]) => [key.toLowerCase(), value]));
}
