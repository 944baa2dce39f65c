import { readTextFile, writeTextFile } from "../platform/text_files.ts";
import { UserError } from "../protocol/errors.ts";
import { ENV_NAMES, type EnvName, type Source } from "./config.ts";

/** Hubble's own variables out of any set. An empty one counts as unset. */
export function pickEnv(get: (name: EnvName) => string | undefined): Source["env"] {
  return Object.fromEntries(ENV_NAMES.map((name) => [name, get(name)?.trim()]).filter(([, value]) => value));
}

export async function readDotenv(path: string): Promise<Source["env"]> {
  const text = readTextFile(path);
  // Most `.env` files are an application's own, and loading the parser would slow every start.
  if (!text || !ENV_NAMES.some((name) => text.includes(name))) return {};
  const values: Record<string, string | undefined> = (await import("node:util")).parseEnv(text);
  return pickEnv((name) => values[name]);
}

/** Sets a variable in a file that only the user can read, or removes it if `value` is undefined. */
export function editDotenv(path: string, name: EnvName, value: string | undefined): void {
  if (value && /['\n\r]/.test(value)) throw new UserError(`${name} cannot hold a quote or a line break.`);
  const assignment = new RegExp(`^\\s*(export\\s+)?${name}\\s*=`);
  const lines = (readTextFile(path)?.trimEnd().split("\n") ?? []).filter((line) => !assignment.test(line));
  if (value !== undefined) lines.push(`${name}='${value}'`);
  writeTextFile(path, `${lines.join("\n").trim()}\n`, 0o600);
}
