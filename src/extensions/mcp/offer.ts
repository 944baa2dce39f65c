// What a server offers, checked on entry. A bad tool or prompt is named and left out, and the rest stay.

import * as v from "valibot";
import { messageOf } from "../../protocol/errors.ts";
import { isRecord } from "../../text/json.ts";
import { oneLine } from "../../text/printable.ts";
import type { Connection } from "./connection.ts";
import { readSchema, type Schema } from "./schema.ts";

const MAX_DESCRIPTION = 2000;

const name = v.pipe(v.string("it has no name"), v.nonEmpty("it has no name"));
const description = v.fallback(v.pipe(v.string(), v.transform((text) => text.slice(0, MAX_DESCRIPTION))), "");

const toolSchema = v.object({
  name,
  description,
  inputSchema: v.optional(v.unknown()),
  annotations: v.fallback(v.object({ readOnlyHint: v.boolean() }), { readOnlyHint: false }),
  execution: v.fallback(v.object({ taskSupport: v.string() }), { taskSupport: "forbidden" }),
}, "it has no name");

const promptSchema = v.object({
  name,
  description,
  arguments: v.nullish(v.array(v.object({ name, required: v.fallback(v.boolean(), false) })), []),
}, "it has no name");

export interface ServerTool {
  name: string;
  description: string;
  schema: Schema;
  portable: boolean;
  /** The server's own claim. It lets calls run side by side, and never spares them the gate. */
  readOnly: boolean;
}

export type ServerPrompt = v.InferOutput<typeof promptSchema>;

export interface Offer {
  tools: ServerTool[];
  prompts: ServerPrompt[];
  resources: boolean;
}

export const NO_OFFER: Offer = { tools: [], prompts: [], resources: false };

export async function readOffer(connection: Connection, warn: (problem: string) => void): Promise<Offer> {
  async function read<T extends { name: string }>(kind: "tool" | "prompt", check: (item: unknown) => T | null) {
    const listed = connection.offers(`${kind}s`) ? await connection.list(`${kind}s/list`, `${kind}s`) : [];
    const found = new Map<string, T>();
    for (const item of listed) {
      try {
        const checked = check(wellFormed(item));
        if (checked && !found.has(checked.name)) found.set(checked.name, checked);
      } catch (error) {
        const label = isRecord(item) && item.name ? ` "${oneLine(String(item.name), 80)}"` : "";
        warn(`its ${kind}${label} is skipped: ${oneLine(messageOf(error))}`);
      }
    }
    // Servers that keep these in a hash table list them in a new order each time, which would defeat prompt caches.
    return [...found.values()].sort((a, b) => a.name < b.name ? -1 : 1);
  }
  const [tools, prompts] = await Promise.all([
    read("tool", readTool),
    read("prompt", (item) => v.parse(promptSchema, item)).catch((error) => {
      warn(`its prompts are skipped: ${oneLine(messageOf(error))}`);
      return [];
    }),
  ]);
  return { tools, prompts, resources: connection.offers("resources") };
}

function readTool(item: unknown): ServerTool | null {
  const { name, description, inputSchema, annotations, execution } = v.parse(toolSchema, item);
  // It is meant for clients that poll tasks, so that leaving it out is no fault of the server's.
  if (execution.taskSupport === "required") return null;
  try {
    return {
      name,
      description: description.toWellFormed(),
      ...readSchema(inputSchema),
      readOnly: annotations.readOnlyHint,
    };
  } catch (error) {
    throw new Error(`bad schema: ${messageOf(error)}`);
  }
}

/** Half of a surrogate pair anywhere in a request makes it invalid JSON to some APIs. */
function wellFormed(item: unknown): unknown {
  return JSON.parse(
    JSON.stringify(item).replace(/\\\\|\\ud[89a-f]\w\w/g, (escape) => escape.length > 2 ? "\ufffd" : escape),
  );
}
