// JSON files as people write them: comments and trailing commas are fine, and a fault is named with its line.

import {
  applyEdits,
  findNodeAtLocation,
  getNodeValue,
  modify,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import * as v from "valibot";
import { readTextFile, writeTextFile } from "../platform/text_files.ts";
import { UserError } from "../protocol/errors.ts";
import { isRecord } from "../text/json.ts";
import { explainIssue } from "./issues.ts";

/** Parses and checks a document. `name` is what errors call it. An empty one reads as `{}`. */
export function parseJsonc<T>(text: string, name: string, schema: v.GenericSchema<unknown, T>): T {
  try {
    return parseChecked(text, name, schema);
  } catch (error) {
    throw error instanceof RangeError ? new UserError(`${name}: its lists or objects are nested too deeply.`) : error;
  }
}

function parseChecked<T>(text: string, name: string, schema: v.GenericSchema<unknown, T>): T {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const place = (offset = 0) => `${name}, line ${text.slice(0, offset).split("\n").length}`;
  if (errors[0]) {
    const { error, offset, length } = errors[0];
    const cause = printParseErrorCode(error).replace(/\B[A-Z]/g, " $&").toLowerCase();
    // The text near a fault can be a key, so only punctuation is quoted.
    const found = text.slice(offset, offset + length).match(/^[^\w\s"]/)?.[0];
    throw new UserError(`${place(offset)}: not valid JSON: ${cause}${found ? ` at ${found}` : ""}.`);
  }
  const twice = tree && repeatedKey(tree);
  if (twice) throw new UserError(`${place(twice.offset)}: "${twice.value}" is set twice. Merge the two.`);
  // To the schema library, a list passes for an object.
  if (tree?.type === "array" && /object|record/.test(schema.type)) {
    throw new UserError(`${place(tree.offset)}: expected an object, in braces, but found a list.`);
  }
  const parsed = v.safeParse(schema, tree ? structuredClone(getNodeValue(tree)) : {});
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const path = (issue.path ?? []).map(({ key }) => key as string | number);
  const node = tree && (findNodeAtLocation(tree, path) ?? findNodeAtLocation(tree, path.slice(0, -1)));
  throw new UserError(`${place(node?.offset)}: ${explainIssue(issue, schema)}`);
}

/** JSON lets the later of two equal keys win, which would silently drop a list of deny rules. */
function repeatedKey({ type, children = [] }: Node): Node | undefined {
  const seen = new Set<string>();
  for (const child of children) {
    const key = type === "object" ? child.children![0]! : undefined;
    if (key && seen.size === seen.add(key.value).size) return key;
    const inner = repeatedKey(child);
    if (inner) return inner;
  }
}

/** Reads a file, or returns null if there is none. */
export function readJsonc<T>(path: string, schema: v.GenericSchema<unknown, T>): T | null {
  const text = readTextFile(path);
  return text === null ? null : parseJsonc(text, path, schema);
}

export function valueAt(root: unknown, keys: string[]): unknown {
  return keys.reduce((at, key) => isRecord(at) ? at[key] : undefined, root);
}

/** Sets one value in a file, or removes it if undefined, and keeps the comments and layout of the rest. */
export function editJsonc(path: string, keys: string[], value: unknown, mode?: number): void {
  const text = readTextFile(path) ?? "";
  const saved = parseJsonc(text, path, v.looseObject({}));
  if (value === undefined && valueAt(saved, keys) === undefined) return;
  const edits = modify(text, keys, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } });
  writeTextFile(path, `${applyEdits(text, edits).trimEnd()}\n`, mode);
}
