// A server's prompts as slash commands.

import { messageOf, UserError } from "../../protocol/errors.ts";
import { isRecord } from "../../text/json.ts";
import { unlessAborted } from "../../platform/abort.ts";
import { type Content, readContent } from "./content.ts";
import type { ServerPrompt } from "./offer.ts";
import type { Server } from "./server.ts";

const PAIR = /(?:^|\s)([^\s="']+)=(?:"([^"]*)"(?!\S)|'([^']*)'(?!\S))?/g;

export function argumentHint(prompt: ServerPrompt): string {
  return prompt.arguments.map(({ name, required }) => required ? `${name}=…` : `[${name}=…]`).join(" ");
}

/** A value runs to the next key, or is quoted. Text before any key is the first argument's. */
export function parseArguments(text: string, prompt: ServerPrompt, command: string): Record<string, string> {
  const fail = (problem: string) => new UserError(`${problem} Usage: /${command} ${argumentHint(prompt)}`.trim());
  const names = prompt.arguments.map(({ name }) => name);
  const values = new Map<string, string>();
  let key = names[0], from = 0, quoted: string | undefined;
  const take = (end: number) => {
    const value = [quoted, text.slice(from, end).trim()].filter(Boolean).join(" ");
    if (value && key === undefined) throw fail("This prompt takes no arguments.");
    if (value || from > 0) values.set(key!, value);
  };
  for (const pair of text.matchAll(PAIR)) {
    const name = names.find((name) => name.toLowerCase() === pair[1]!.toLowerCase());
    // Free text may hold `x=1`, but among pairs that is a misspelt key.
    if (!name && (pair.index === 0 || names.length > 1)) throw fail(`This prompt has no argument "${pair[1]}".`);
    if (!name) continue;
    take(pair.index);
    [key, from, quoted] = [name, pair.index + pair[0].length, pair[2] ?? pair[3]];
  }
  take(text.length);
  const missing = prompt.arguments.find(({ name, required }) => required && !values.has(name));
  if (missing) throw fail(`This prompt needs ${missing.name}.`);
  return Object.fromEntries(values);
}

/** The prompt's messages as one, since a turn starts with the user's. */
export async function getPrompt(
  server: Server,
  params: { name: string; arguments: Record<string, string> },
  signal: AbortSignal,
): Promise<Content> {
  const asking = server.use((connection) => connection.request("prompts/get", params, { signal }));
  const { messages } = await unlessAborted(signal, asking).catch((error) => {
    throw new UserError(`Cannot get the prompt ${params.name} from ${server.name}: ${messageOf(error)}`, 1);
  });
  const turns = [messages].flat().filter(isRecord);
  const isDialogue = turns.some(({ role }) => role === "assistant");
  const content = await readContent(turns.flatMap(({ role, content }) => isDialogue ? [`${role}:`, content] : content));
  if (!content.text.trim()) throw new UserError(`The prompt ${params.name} from ${server.name} is empty.`, 1);
  return content;
}
