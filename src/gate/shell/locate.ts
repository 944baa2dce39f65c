// Which paths a word of a command may stand for. Where there are several readings, all of them are given.

import { dirname, isAbsolute, join, parse, resolve } from "node:path";
import { userHome } from "../../platform/paths.ts";
import type { Facts } from "../facts.ts";
import type { Place } from "../judge_path.ts";
import { matchesPieces } from "../wildcard.ts";
import type { Word } from "./words.ts";

/** Beyond these, following every reading would cost more than asking. A step is one name in a path. */
const MAX_FOLDERS = 16, MAX_STEPS = 2000;

export interface Locator {
  /** Every folder that the command may be in at some point, since any `cd` may fail or be skipped. Null if unknown. */
  folders: string[] | null;
  /** Null where it cannot be told. */
  locate(word: Word): Place[] | null;
}

/** A locator for one command, which changes folder to each of `moves`. */
export function locator(moves: Word[], facts: Facts): Locator {
  const { workspace, sandbox } = facts.policy;
  let steps = 0;
  const affords = (text: string) => (steps += text.split("/").length) <= MAX_STEPS;

  /** As the kernel does it: `link/..` is the parent of the link's target. */
  function place(folder: string, text: string): Place {
    const given = resolve(folder, text);
    if (!text.includes("..")) return { path: facts.resolve(given), given };
    const step = (at: string, name: string) => name === ".." ? dirname(facts.resolve(at)) : join(at, name);
    return { path: facts.resolve(text.split("/").reduce(step, isAbsolute(text) ? parse(given).root : folder)), given };
  }

  function matching(segment: string[], folder: string, parent: string): string[] {
    if (segment.length === 1) return segment;
    const names = affords(parent) ? facts.list(place(folder, parent).path) : [];
    steps += names.length / 50;
    const visible = segment[0]!.startsWith(".") ? [...names, ".."] : names.filter((name) => !name.startsWith("."));
    return visible.filter((name) => matchesPieces(segment, name));
  }

  /** Every path that a glob may match, taking each wildcard for `*`. */
  function expand(folder: string, pieces: string[]): string[] {
    const segments = pieces.join("\0").split("/").map((segment) => segment.split("\0"));
    return segments.reduce((found, segment, i) => {
      const parents = i === 0 ? found : found.map((parent) => `${parent}/`);
      return parents.flatMap((parent) => matching(segment, folder, parent).map((name) => parent + name));
    }, [""]);
  }

  function locateFrom(folders: string[] | null, word: Word): Place[] | null {
    let [head = "", ...rest] = word.pieces;
    if (word.source.startsWith("~")) head = userHome() + head.slice(1);
    else if (sandbox.kind === "docker") head = head.replace(/^\/workspace(?=\/|$)/, () => workspace);
    const starts = isAbsolute(head) ? [workspace] : folders;
    if (word.kind === "unknown" || !starts) return null;
    const places = [];
    for (const folder of starts) {
      const matches = rest.length ? expand(folder, [head, ...rest]) : [];
      // The program would take such a match for an option.
      if (matches.some((text) => text.startsWith("-"))) return null;
      const texts = matches.length ? matches : [[head, ...rest].join("*")];
      if (!texts.every(affords) || steps > MAX_STEPS) return null;
      places.push(...texts.map((text) => place(folder, text)));
    }
    return places;
  }

  const folders = moves.reduce<string[] | null>((known, move) => {
    const places = known && move.kind === "literal" ? locateFrom(known, move) : null;
    const all = places && [...new Set([...known!, ...places.flatMap(({ path, given }) => [path, given])])];
    return all && all.length <= MAX_FOLDERS ? all : null;
  }, [workspace]);
  return { folders, locate: (word) => locateFrom(folders, word) };
}
