// The format of a task file.

import * as v from "valibot";
import { choice, modeSchema } from "../../config/settings.ts";
import { checkRule } from "../../gate/rules.ts";
import { messageOf } from "../../protocol/errors.ts";
import { isRecord } from "../../text/json.ts";
import { stepSchema } from "./script.ts";

const text = v.pipe(v.string("Expected text"), v.check((given) => given.trim() !== "", "it is empty"));

/** One item may stand for a list of it. */
const listOf = <T>(item: v.GenericSchema<string, T>) =>
  v.pipe(v.unknown(), v.transform((given) => Array.isArray(given) ? given : [given]), v.array(item));
const someOf = <T>(item: v.GenericSchema<string, T>) => v.pipe(listOf(item), v.minLength(1, "the list is empty"));

const path = v.pipe(
  text,
  v.transform((given) => given.replaceAll("\\", "/").replace(/^(\.\/)+/, "")),
  v.check(
    (given) => !/^(\/|[a-z]:)|(^|\/)(\.\.|\.git)(\/|$)|\0/i.test(given),
    "Expected a path inside the workspace and outside .git",
  ),
);

const rule = v.pipe(
  text,
  v.rawCheck(({ dataset, addIssue }) => {
    try {
      if (dataset.typed) checkRule(dataset.value);
    } catch (error) {
      addIssue({ message: messageOf(error).replace(/\.$/, "") });
    }
  }),
);

const files = v.pipe(
  v.custom(isRecord, 'Expected lines of "path: content"'),
  v.record(path, v.string("Expected the file's text. Start it with | on a line of its own")),
);

const assertionFields = v.partial(v.strictObject({
  run: text,
  prints: v.string(),
  file: path,
  equals: v.string(),
  contains: someOf(text),
  lacks: someOf(text),
  absent: someOf(path),
  unchanged: someOf(path),
  branch: text,
  changes: listOf(path),
  checked_out: text,
  pushed: listOf(text),
  allowed: someOf(rule),
  refused: someOf(rule),
  never: someOf(rule),
  answer: someOf(text),
}));
export type Assertion = v.InferOutput<typeof assertionFields>;

/** Keys that only say more about another. */
const QUALIFIES = { prints: "run", equals: "file", contains: "file", lacks: "file", changes: "branch" };
const stray = (given: Assertion) => Object.entries(QUALIFIES).find(([key, main]) => key in given && !(main in given));

const assertion = v.pipe(
  assertionFields,
  v.check((given) => Object.keys(given).length > 0, "it is empty"),
  v.check(
    (given) => !stray(given),
    ({ input }) => `"${stray(input)![0]}" needs "${stray(input)![1]}" in the same item`,
  ),
);

const flag = v.pipe(
  v.unknown(),
  v.transform(String),
  choice(["true", "false"], { yes: "true", no: "false" }),
  v.transform((word) => word === "true"),
);
const steps = v.array(stepSchema, 'Expected a list of steps, each starting with "- "');

export const taskSchema = v.pipe(
  v.strictObject({
    prompt: text,
    needs: v.optional(listOf(text), []),
    fixture: v.optional(text),
    files: v.optional(files, {}),
    git: v.optional(flag, "false"),
    setup: v.optional(text),
    mode: v.optional(modeSchema, "accept-edits"),
    permissions: v.optional(
      v.partial(v.strictObject({ allow: listOf(rule), ask: listOf(rule), deny: listOf(rule) })),
      {},
    ),
    script: v.optional(steps),
    forbidden: v.optional(steps),
    expect: v.pipe(
      v.array(assertion, 'Expected a list of assertions, each starting with "- "'),
      v.check(
        (all) => all.flatMap(Object.keys).some((key) => key !== "answer"),
        "it needs an assertion on an outcome, such as run or file. The answer's wording alone proves nothing",
      ),
    ),
  }),
  v.forward(
    v.check(
      ({ git, expect }) => git || !expect.some((item) => item.branch ?? item.checked_out ?? item.pushed),
      'assertions on branches need "git: true"',
    ),
    ["expect"],
  ),
);

export type Task = v.InferOutput<typeof taskSchema> & {
  name: string;
  /** The task's own file. */
  path: string;
};
