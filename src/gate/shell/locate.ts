// Which paths a word of a command may stand for. Where there are several readings, all of them are given.

import { dirname, isAbsolute, join, parse, resolve } from "node:path";
import { userHome } from "../../platform/paths.ts";
import type { Facts } from "../facts.ts";
import { matchesPieces } from "../wildcard.ts";
import type { Word } from "./words.ts";

export interface Place {
  /** With links resolved. */
  path: string;
  given: string;
}

/** Beyond these, following every reading would cost more than asking. */
const MAX_FOLDERS = 16, MAX_MATCHES = 500;

/** As the kernel does it: `link/..` is the parent of the link's target. */
function place(folder: string, text: string, facts: Facts): Place {
  const given = resolve(folder, text);
  if (!text.includes("..")) return { path: facts.resolve(given), given };
  const step = (at: string, name: string) => name === ".." ? dirname(facts.resolve(at)) : join(at, name);
  return { path: facts.resolve(text.split("/").reduce(step, isAbsolute(text) ? parse(given).root : folder)), given };
}

/** Every name that a glob may match, taking each wildcard for `*`. */
function expand(folder: string, pieces: string[], facts: Facts): string[] | null {
  const segments = pieces.join("\0").split("/").map((segment) => segment.split("\0"));
  let found = [""];
  for (const [i, segment] of segments.entries()) {
    const namesIn = (parent: string) => {
      if (segment.length === 1) return segment;
      const names = facts.list(place(folder, parent, facts).path);
      const visible = segment[0]!.startsWith(".") ? [...names, ".."] : names.filter((name) => !name.startsWith("."));
      return visible.filter((name) => matchesPieces(segment, name));
    };
    found = found.flatMap((parent) =>
      namesIn(parent).map((name) => parent + name + (i < segments.length - 1 ? "/" : ""))
    );
    if (found.length > MAX_MATCHES) return null;
  }
  // The program would take such a match for an option.
  return found.some((text) => text.startsWith("-")) ? null : found;
}

/** Null where it cannot be told. `folders` are those that the command may be in by then. */
export function locate(word: Word, folders: string[] | null, facts: Facts): Place[] | null {
  if (word.kind === "unknown") return null;
  let [head = "", ...rest] = word.pieces;
  if (word.source.startsWith("~")) head = userHome() + head.slice(1);
  else if (facts.policy.sandbox.kind === "docker") {
    head = head.replace(/^\/workspace(?=\/|$)/, () => facts.policy.workspace);
  }
  const places = [];
  for (const folder of isAbsolute(head) ? [facts.policy.workspace] : folders ?? []) {
    const texts = rest.length ? expand(folder, [head, ...rest], facts) : [head];
    if (!texts) return null;
    places.push(...texts.map((text) => place(folder, text, facts)));
  }
  return folders || isAbsolute(head) ? places : null;
}

/** Every folder that a command may be in at some point, since any `cd` may fail or be skipped. Null if unknown. */
export function possibleFolders(moves: Word[], facts: Facts): string[] | null {
  const folders = new Set([facts.policy.workspace]);
  for (const move of moves) {
    const places = move.kind === "literal" ? locate(move, [...folders], facts) : null;
    for (const { path, given } of places ?? []) folders.add(path).add(given);
    if (!places || folders.size > MAX_FOLDERS) return null;
  }
  return [...folders];
}
