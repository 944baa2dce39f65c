import * as v from "valibot";
import { isRecord } from "../text/json.ts";
import { didYouMean } from "../text/nearest.ts";

/** The keys that a schema accepts at a path. */
function keysAt(schema: unknown, path: unknown[]): string[] {
  if (!isRecord(schema)) return [];
  if (schema.wrapped) return keysAt(schema.wrapped, path);
  const entries = isRecord(schema.entries) ? schema.entries : {};
  if (path.length === 0) return Object.keys(entries);
  return keysAt(entries[String(path[0])] ?? schema.item ?? schema.value, path.slice(1));
}

/** One sentence on why a value that a user wrote does not fit its schema. */
export function explainIssue(issue: v.BaseIssue<unknown>, schema: v.GenericSchema): string {
  const name = v.getDotPath(issue);
  if (issue.expected === "never") {
    const path = (issue.path ?? []).map(({ key }) => key);
    return `unknown setting "${name}".${didYouMean(String(path.at(-1)), keysAt(schema, path.slice(0, -1)))}`;
  }
  if (name && issue.input === undefined) return `"${name}" is missing.`;
  const cause = issue.message.replace(/^Invalid \w+: /, "").replace(/^Expected/, "expected");
  return name ? `"${name}": ${cause}.` : `${cause}.`;
}
