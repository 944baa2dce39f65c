import { existingFolder, stateHome } from "../../config/home.ts";
import { listSettings, readSetting, writeSetting } from "../../config/keys.ts";
import { loadConfig } from "../../config/load.ts";
import { type Scope, settingsPath } from "../../config/save.ts";
import { readPipedInput } from "../../frontends/headless/input.ts";
import { print, printTable } from "../../platform/stdio.ts";
import { UserError } from "../../protocol/errors.ts";

type Scoped = { project?: boolean; local?: boolean; cwd?: string };
type Shown = { json?: boolean; cwd?: string };

// Changing a value loads no settings, so that a bad one can be put right.
const folders = ({ cwd = "." }: Scoped) => ({ home: stateHome(), workspace: existingFolder(cwd, "The workspace") });
const scope = ({ project, local }: Scoped): Scope => local ? "local" : project ? "project" : "user";
const show = (value: unknown) => typeof value === "string" ? value : JSON.stringify(value);

export async function set(flags: Scoped, key: string, value?: string): Promise<void> {
  value ??= (await readPipedInput()).trim();
  if (!value) {
    throw new UserError(`Give a value for ${key}, or pipe one in. To remove it, use: hubble config unset ${key}`);
  }
  print(await writeSetting(folders(flags), scope(flags), key, value));
}

export async function unset(flags: Scoped, key: string): Promise<void> {
  print(await writeSetting(folders(flags), scope(flags), key));
}

export async function get({ json, cwd }: Shown, key: string): Promise<void> {
  const value = readSetting(await loadConfig({ cwd }), key);
  if (value === undefined) throw new UserError(`${key} is not set.`, 1);
  print(json ? JSON.stringify(value) : show(value));
}

export async function list({ json, cwd }: Shown): Promise<void> {
  const rows = listSettings(await loadConfig({ cwd }));
  if (json) print(JSON.stringify(Object.fromEntries(rows.map(({ key, value }) => [key, value]))));
  else printTable(rows.map(({ key, value, from }) => [key, `(${from})`, show(value)]));
}

export function path(flags: Scoped): void {
  print(settingsPath(folders(flags), scope(flags)));
}
