// Judges the files that a command names. It catches the plain cases and explains them; a program can open any file
// without naming it, and only the sandbox stops that.

import { isInside } from "../../platform/paths.ts";
import type { Verdict } from "../../protocol/policy.ts";
import type { Facts } from "../facts.ts";
import { editVerdict, pathRestrictions, type Place, protection } from "../judge_path.ts";
import { hasPathRules } from "../path_rules.ts";
import { pathDenial, rootOf, secretDenial } from "../paths.ts";
import { locator } from "./locate.ts";
import { everyPart, type Script } from "./parse.ts";
import { filesNamed, readsWidely } from "./programs.ts";
import { literal, type Word } from "./words.ts";

export interface FileFindings {
  /** Refusals and questions that no allow rule for the command lifts. */
  restrictions: Verdict[];
  /** The verdict on each redirect into the workspace, as an edit. */
  edits: Verdict[];
  /** A redirect leads outside the workspace and the sandbox's own folders, or to where cannot be told. */
  redirectsAway: boolean;
  /** No `cd` leaves the workspace. */
  movesInside: boolean;
  /** Everything that it names is known, and is something that `read_file` could read unasked. */
  staysInside: boolean;
}

/** `HEAD:path` names a file to git. */
function inHistory(word: Word): Word[] {
  const path = word.kind === "literal" && word.text.match(/^[^:]*:(?:\d:)?([^/].*)/s)?.[1];
  return path ? [literal(path)] : [];
}

export function judgeFiles(script: Script, contained: boolean, facts: Facts): FileFindings {
  const { policy } = facts, { folders, locate } = locator(script.moves, facts);
  const movesInside = folders?.every((folder) => rootOf(folder, policy) !== undefined) ?? false;
  const findings: FileFindings = {
    restrictions: [],
    edits: [],
    redirectsAway: false,
    movesInside,
    staysInside: movesInside,
  };

  const isReadable = ({ path }: Place) => rootOf(path, policy) !== undefined || isInside(path, policy.outputDir);
  const isScratch = ({ path }: Place) =>
    contained && ["/tmp", "/private/tmp", ...policy.sandbox.writable].some((folder) => isInside(path, folder));
  const restrict = (verdict: Verdict | null) => verdict && findings.restrictions.push(verdict);

  for (const { access, target } of script.redirects) {
    const places = target.kind === "literal" ? locate(target) : null;
    if (!places?.every(isReadable)) findings.staysInside = false;
    if (!places?.every((place) => isReadable(place) || isScratch(place))) findings.redirectsAway = true;
    for (const place of places ?? []) {
      pathRestrictions(access, place, policy).forEach(restrict);
      if (!isReadable(place)) continue;
      restrict(pathDenial(access, place.path, policy));
      if (access === "read") continue;
      protection(place, policy).forEach(restrict);
      findings.edits.push(editVerdict(place.path, policy));
    }
  }

  for (const part of everyPart(script.parts)) {
    if (readsWidely(part) && hasPathRules("ask", "read", policy)) findings.staysInside = false;
    for (const { access, word } of filesNamed(part)) {
      const places = locate(word);
      if (!places?.every(isReadable)) findings.staysInside = false;
      const committed = part.words[0].text === "git" ? inHistory(word).flatMap((name) => locate(name) ?? []) : [];
      for (const place of [...places ?? [], ...committed]) {
        // The sandbox masks what a glob happens to match, and the rest of the command still works.
        const isMasked = ({ decision }: Verdict) => decision === "deny" && contained && word.kind === "glob";
        pathRestrictions(access, place, policy).filter((verdict) => !isMasked(verdict)).forEach(restrict);
        if (contained && !committed.includes(place)) continue;
        restrict(isReadable(place) ? pathDenial(access, place.path, policy) : secretDenial(place.path, policy));
      }
    }
  }
  return findings;
}
