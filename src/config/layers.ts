import { isRecord } from "../text/json.ts";
import { DEFAULTS, type Settings, type SettingsLayer } from "./settings.ts";

/** Where entries merge by name, and an entry itself is replaced whole. */
const TABLES = new Set(["mcp_servers", "model_prices", "model_quirks"]);

function merge(weaker: unknown, stronger: unknown, key = ""): unknown {
  if (stronger === undefined) return weaker;
  if (Array.isArray(weaker) && Array.isArray(stronger)) return [...new Set([...weaker, ...stronger])];
  if (!isRecord(weaker) || !isRecord(stronger)) return stronger;
  if (TABLES.has(key)) return { ...weaker, ...stronger };
  const merged = Object.entries(stronger).map(([name, value]) => [name, merge(weaker[name], value, name)]);
  return { ...weaker, ...Object.fromEntries(merged) };
}

/** Later values win, and lists add up. */
export function mergeLayers<T extends object>(...layers: T[]): T {
  return layers.reduce((all, layer) => merge(all, layer) as T);
}

export function settingsFrom(layers: SettingsLayer[]): Settings {
  return mergeLayers<SettingsLayer>(
    { ...DEFAULTS, permissions: { allow: [], ask: [], deny: [] } },
    ...layers,
  ) as Settings;
}
