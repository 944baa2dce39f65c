// What is known of each provider's models. It can always be fetched again, so a damaged file counts as none.

import { join } from "node:path";
import { readTextFile, writeTextFile } from "../platform/text_files.ts";
import { UserError } from "../protocol/errors.ts";

export interface ModelInfo {
  id: string;
  window?: number;
  maxOutput?: number;
  vision?: boolean;
  tools?: boolean;
  /** From the last scan that reached a verdict. Without one it is unknown. */
  status?: "ok" | "failed";
  /** How long its reply took in that scan. */
  ms?: number;
  /** Why the last scan got no reply. */
  problem?: string;
}

export interface ModelList {
  baseUrl: string;
  /** Times in milliseconds since 1970. */
  listedAt: number;
  scannedAt?: number;
  models: ModelInfo[];
}

type Place = { name: string; baseUrl: string };

export const cachePath = (home: string, name: string) => join(home, "models", `${encodeURIComponent(name)}.json`);

export function cachedModels(home: string, { name, baseUrl }: Place): ModelList | undefined {
  try {
    const list: ModelList = JSON.parse(readTextFile(cachePath(home, name)) ?? "{}");
    return list.baseUrl === baseUrl && list.models.every(({ id }) => typeof id === "string") ? list : undefined;
  } catch {
    return undefined;
  }
}

export function cacheModels(home: string, name: string, list: ModelList): void {
  try {
    writeTextFile(cachePath(home, name), JSON.stringify(list), 0o600);
  } catch (error) {
    // A state folder that cannot be written only costs a request next time.
    if (!(error instanceof UserError)) throw error;
  }
}

/** Ollama lists `llama3` as `llama3:latest`. */
export const findModel = (models: ModelInfo[] | undefined, name: string) =>
  models?.find(({ id }) => id === name || id === `${name}:latest`);
