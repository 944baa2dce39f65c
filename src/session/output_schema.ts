import { type SchemaDraft, Validator } from "@cfworker/json-schema";
import * as v from "valibot";
import { readJsonc } from "../config/jsonc.ts";
import { messageOf, UserError } from "../protocol/errors.ts";
import { isRecord, parseJsonOr } from "../text/json.ts";
import { HOLDS_LIST, HOLDS_NAMED, HOLDS_ONE, TYPES } from "../text/json_schema.ts";
import { didYouMean } from "../text/nearest.ts";

const BOUND = /^m(in|ax)(imum|Length|Items|Properties)$/;
/** The validator also applies some rarer keywords. */
const NAMED = [...HOLDS_NAMED, "dependentSchemas", "dependencies"];
const UNNAMED = [...HOLDS_LIST, ...HOLDS_ONE, "additionalItems", "unevaluatedItems", "unevaluatedProperties"];

/** The draft comes from the top `$schema` alone, since the validator throws at one that it does not know, such as 6. */
function validatorFor(schema: Record<string, unknown>) {
  const draft = String(schema.$schema).match(/draft-0([467])/)?.[1]?.replace("6", "7") ?? "2020-12";
  const root = structuredClone(schema);
  for (const part of partsOf(root)) {
    delete part.$schema;
    // Draft 3 marks the property itself, which the validator trips on. Parents come before their parts.
    const marked = Object.entries(part.properties ?? {}).filter(([, inner]) =>
      isRecord(inner) && inner.required === true
    );
    if (typeof part.required === "boolean") delete part.required;
    if (marked.length) part.required = [part.required ?? [], marked.map(([name]) => name)].flat();
  }
  return { root, validator: new Validator(root, { defaultDraft: draft as SchemaDraft, shortCircuit: false }) };
}

function partsOf(value: unknown): Record<string, unknown>[] {
  if (!isRecord(value)) return Array.isArray(value) ? value.flatMap(partsOf) : [];
  const held = Object.entries(value).map(([key, inner]) =>
    NAMED.includes(key) ? Object.values(inner ?? {}) : UNNAMED.includes(key) && inner
  );
  return [value, ...partsOf(held)];
}

/** Reads a JSON Schema file. The validator would pass over the faults looked for here, or trip on them after the run. */
export function readOutputSchema(path: string): Record<string, unknown> {
  const schema = readJsonc(path, v.custom<Record<string, unknown>>(isRecord, "Expected a JSON Schema object"));
  if (!schema) throw new UserError(`--output-schema: there is no file ${path}.`);
  try {
    if (Object.keys(schema).length === 0) throw new Error("it is empty.");
    const { root, validator } = validatorFor(schema), parts = new Set(partsOf(root));
    for (const part of parts) {
      const types: unknown[] = ["type" in part ? part.type : []].flat();
      for (const type of types.filter((name) => !isRecord(name) && !TYPES.includes(name as string))) {
        throw new Error(`${JSON.stringify(type)} is not a type.${didYouMean(String(type), TYPES)}`);
      }
      for (const [key, value] of Object.entries(part)) {
        if (value !== null && typeof value !== "string") continue;
        // A bound in quotes, such as "5", is compared as a number.
        const isUnusable = BOUND.test(key) ? !value?.trim() || Number.isNaN(Number(value)) : key === "multipleOf";
        if (isUnusable) throw new Error(`"${key}" must be a number, not ${JSON.stringify(value)}.`);
      }
      const target = typeof part.$ref === "string" && validator.resolve(part.$ref, part);
      if (target === undefined) throw new Error(`"${part.$ref}" leads nowhere.`);
      if (isRecord(target) && !parts.has(target)) partsOf(target).forEach((more) => parts.add(more));
      if (typeof part.pattern === "string") new RegExp(part.pattern, "u");
      if (typeof part.required === "string") throw new Error('"required" must be a list of names.');
    }
  } catch (error) {
    throw new UserError(`${path} is not a usable JSON Schema: ${messageOf(error)}`);
  }
  return schema;
}

export function schemaInstruction(schema: Record<string, unknown>): string {
  return `When you have finished, answer with only a JSON value that fits this schema:\n${JSON.stringify(schema)}`;
}

export function readAnswer(text: string, schema: Record<string, unknown>): { value: unknown } | { fault: string } {
  // Models like to put JSON in a code fence, whatever they are told.
  const fenced = text.match(/```(?:json)?\n([^]*)\n```/i)?.[1] ?? "";
  const value = parseJsonOr(text, parseJsonOr(fenced, undefined));
  if (value === undefined) return { fault: "it is not valid JSON." };
  const { errors } = validatorFor(schema).validator.validate(value);
  if (errors.length === 0) return { value };
  return { fault: errors.slice(0, 8).map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`).join(" ") };
}
