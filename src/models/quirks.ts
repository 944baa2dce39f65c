// What servers are known to refuse or to need.

import * as v from "valibot";
import { explainIssue } from "../config/issues.ts";
import type { Settings } from "../config/settings.ts";
import { matchesPieces, wildcardPieces } from "../gate/wildcard.ts";
import { UserError } from "../protocol/errors.ts";
import type { Quirks } from "../protocol/quirks.ts";

/** Each pattern is tried on `provider:model`, and later rows win. */
const TABLE: [RegExp, Quirks][] = [
  [/^openai:/, { max_tokens_field: "max_completion_tokens" }],
  [/^groq:/, { max_tokens_field: "max_completion_tokens" }],
  [/stral|xtral/, { short_ids: true, alternate_roles: true }],
  [/^mistral:/, { omit: ["stream_options"], replay_reasoning: "never" }],
  [/gemma/, { alternate_roles: true }],
  [/^deepseek:|:kimi-/, { replay_reasoning: "always" }],
  [/^openrouter:anthropic\//, { body: { cache_control: { type: "ephemeral" } } }],
  [/claude-(3|\w+-4(-[015]\b|-\d{8}|$))|gemini-2/, { thinking: "budget" }],
];

function userQuirks(pattern: string, given: unknown): Quirks {
  const seconds = v.pipe(v.number(), v.gtValue(0), v.maxValue(86_400)),
    whole = v.pipe(v.number(), v.integer(), v.minValue(0));
  const header = v.pipe(v.string(), v.regex(/^[\x20-\x7e]*$/, "Expected one line of ASCII text"));
  const schema = v.partial(v.strictObject(
    {
      omit: v.array(v.string()),
      body: v.record(v.string(), v.unknown()),
      headers: v.record(
        v.pipe(v.string(), v.regex(/^[\w-]+$/, "Expected the name of a header"), v.toLowerCase()),
        header,
      ),
      max_tokens_field: v.picklist(["max_tokens", "max_completion_tokens"]),
      max_output: v.pipe(whole, v.minValue(1)),
      vision: v.boolean(),
      native_tools: v.boolean(),
      short_ids: v.boolean(),
      alternate_roles: v.boolean(),
      replay_reasoning: v.picklist(["always", "never"]),
      thinking: v.picklist(["level", "budget", "switch"]),
      retries: whole,
      connect_timeout: seconds,
      first_byte_timeout: seconds,
      idle_timeout: seconds,
    } satisfies Record<keyof Quirks, unknown>,
  ));
  const parsed = v.safeParse(schema, given);
  if (parsed.success) return parsed.output;
  throw new UserError(`In model_quirks for "${pattern}": ${explainIssue(parsed.issues[0], schema)}`);
}

interface Subject {
  provider: string;
  /** The preset at the provider's URL, if it goes by another name. */
  vendor?: string;
  model: string;
}

/** The table, then what the server's list says, then the user's `model_quirks`. */
export function quirksFor(
  { provider, vendor, model }: Subject,
  listed: Quirks,
  settings: Settings,
): Quirks {
  const rows = TABLE.filter(([pattern]) => pattern.test(`${vendor ?? provider}:${model}`.toLowerCase()));
  const quirks: Quirks = Object.assign({}, ...rows.map(([, row]) => row), listed);
  for (const [pattern, given] of Object.entries(settings.model_quirks)) {
    const row = userQuirks(pattern, given);
    if ([provider, model, `${provider}:${model}`].some((name) => matchesPieces(wildcardPieces(pattern), name))) {
      Object.assign(quirks, row);
    }
  }
  return quirks;
}
