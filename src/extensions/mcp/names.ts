// The names under which a server's tools and prompts appear. One name that a model's API refuses would fail every request.

import { digest } from "../../text/digest.ts";

const MAX_OFFERED_NAME = 64;

export const plainName = (name: string) => name.replace(/[^\w-]/g, "_");

/** It has no `__` in it or `_` at its end, so that a rule for one server never covers the tools of another. */
export function serverPart(name: string): string {
  return plainName(name).replace(/_+/g, "_").replace(/^_|_$/g, "") || digest(name).slice(0, 8);
}

/** The name that rules, hooks and the user see. */
export const fullName = (server: string, name: string) => `mcp__${serverPart(server)}__${plainName(name)}`;

/** For each of a server's names, one for the model: the full name, unless that is too long or would stand for two. */
export function offeredNames(server: string, names: string[]): Map<string, string> {
  const alike = Map.groupBy(new Set(names), plainName);
  return new Map(names.map((name) => {
    const full = fullName(server, name);
    const isClear = name === plainName(name) || alike.get(plainName(name))!.length === 1;
    if (isClear && full.length <= MAX_OFFERED_NAME) return [name, full];
    return [name, `${full.slice(0, MAX_OFFERED_NAME - 9)}_${digest(`${server}\0${name}`).slice(0, 8)}`];
  }));
}
