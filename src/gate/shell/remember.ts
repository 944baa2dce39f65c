// The allow rule to offer for a command: wide enough to spare the next question, never so wide as to allow any code.

import { escapeWildcards } from "../wildcard.ts";
import { spelledPart } from "./command_rules.ts";
import type { Part } from "./parse.ts";
import { baseName } from "./words.ts";

/** Programs whose first argument says what they will do: a subcommand, a script or a package. */
const TAKES_A_VERB = new RegExp(
  "^(git|gh|npm|npx|pnpm|yarn|bunx?|deno|node|tsx|cargo|rustup|go|pip3?|pipx|uvx?|poetry|conda|python[\\d.]*|ruby|" +
    "bundle|gem|perl|php|composer|lua|java|mvnw?|gradlew?|dotnet|swift|mix|docker|podman|kubectl|helm|terraform|aws|" +
    "gcloud|az|apt|apt-get|brew|systemctl|(ba|z|da)?sh|source|\\.)$",
);

/** Verbs that in turn take a name. */
const TAKES_A_NAME = /^(run|run-script|exec|dlx|x|task|tool|compose|-m)$/;

/** Programs whose arguments decide what is lost, sent or run. */
const ONLY_AS_GIVEN = new RegExp(
  "^(rm|rmdir|mv|cp|ln|dd|tee|shred|truncate|chmod|chown|kill|pkill|killall|curl|wget|ssh|scp|rsync|nc|" +
    "sed|g?awk|find|tar|env|xargs|sudo|cd|cat|head|tail|grep|rg|ls)$",
);

export function exactRule(command: string): string {
  return `shell(${escapeWildcards(command)})`;
}

/** How many arguments belong to the prefix, or null if no prefix would be safe. */
function prefixLength({ words: [program, ...args], wraps }: Part): number | null {
  const name = baseName(program);
  if (wraps || ONLY_AS_GIVEN.test(name)) return null;
  if (!TAKES_A_VERB.test(name)) return 0;
  const length = TAKES_A_NAME.test(args[0]?.text ?? "") ? 2 : 1, last = args[length - 1];
  return last?.kind === "literal" && !last.text.startsWith("-") ? length : null;
}

export function ruleFor(part: Part): string {
  const words = spelledPart(part), length = prefixLength(part);
  if (length === null) return exactRule(words.join(" "));
  const prefix = words.slice(0, words.length - part.words.length + 1 + length);
  return `shell(${escapeWildcards(prefix.join(" "))} *)`;
}
