import { isRecord, parseJsonOr } from "../text/json.ts";

const FITS: Record<string, (value: unknown) => boolean> = {
  integer: Number.isInteger,
  number: Number.isFinite,
  boolean: (value) => typeof value === "boolean",
  array: Array.isArray,
  object: isRecord,
};

/**
 * Mends the slips that small models make, going by a JSON Schema: a number, boolean, list or object sent as a string,
 * and null for an optional argument. Anything else is left for validation to refuse.
 */
export function coerce(value: unknown, schema: unknown): unknown {
  if (!isRecord(schema) || typeof schema.type !== "string") return value;
  const fits = FITS[schema.type];
  if (typeof value === "string" && fits) {
    const parsed = parseJsonOr(schema.type === "boolean" ? value.toLowerCase() : value, undefined);
    if (fits(parsed)) value = parsed;
  }
  if (Array.isArray(value)) return value.map((item) => coerce(item, schema.items));
  const { properties, required } = schema;
  if (!isRecord(value) || !isRecord(properties)) return value;
  const isOptional = (key: string) => !(Array.isArray(required) && required.includes(key));
  // Where a schema admits null, it means something, such as clearing a field.
  const admitsNull = (key: string) => /"null"|"nullable":true/.test(JSON.stringify(properties[key] ?? {}));
  const isUnset = (key: string, item: unknown) => item === null && isOptional(key) && !admitsNull(key);
  return Object.fromEntries(
    Object.entries(value)
      .filter(([key, item]) => !isUnset(key, item))
      .map(([key, item]) => [key, coerce(item, properties[key])]),
  );
}
