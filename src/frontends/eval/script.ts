// A task's script: the calls that a model which does the task well would make, in a shorter form than `scripted:FILE`.

import * as v from "valibot";
import type { ModelTarget, Script, ScriptedTurn } from "../../protocol/model.ts";
import { SCRIPTED } from "../../models/choice.ts";
import { USUAL_WINDOW } from "../../models/target.ts";
import { LOCAL_TOOLS } from "../../session/isolated.ts";

/** Not `create_pull_request`: no task may reach GitHub with the user's token. */
export const GIT_TOOLS = ["git_branch", "git_commit", "git_push"];

/** The argument that bare text stands for, as in `read_file: a.py`. */
const MAIN_ARGUMENT: Record<string, string> = {
  ...{ read_file: "path", list_dir: "path", grep: "pattern", glob: "pattern", shell: "command" },
  ...{ git_branch: "name", git_push: "branch" },
};

const argsOf = (tool: string) => {
  const named = v.record(v.string(), v.unknown(), "Expected the tool's arguments by name"), main = MAIN_ARGUMENT[tool];
  return main ? v.union([v.pipe(v.string(), v.transform((text) => ({ [main]: text }))), named]) : named;
};

export const stepSchema = v.pipe(
  v.partial(v.strictObject({
    answer: v.string(),
    ...Object.fromEntries([...LOCAL_TOOLS, ...GIT_TOOLS].map((tool) => [tool, argsOf(tool)])),
  })),
  v.check((step) => Object.keys(step).length === 1, 'Expected one "tool: arguments" or "answer: text" in each step'),
);
export type Step = v.InferOutput<typeof stepSchema>;

export const fromStart = (turns: ScriptedTurn[]): Script => ({
  turns,
  played: new Int32Array(new SharedArrayBuffer(4)),
});

/** A model that makes the calls in `steps` one by one, and then answers. */
export function scriptedTarget(steps: Step[]): ModelTarget {
  const calls = steps.flatMap((step) => Object.entries(step)).filter(([name]) => name !== "answer");
  const turns: ScriptedTurn[] = [
    ...calls.map(([name, args]) => ({ toolCalls: [{ name, args }] })),
    { content: steps.findLast((step) => step.answer)?.answer ?? "Done." },
  ];
  const script = fromStart(turns);
  return { provider: SCRIPTED, model: "task", format: SCRIPTED, baseUrl: "", contextWindow: USUAL_WINDOW, script };
}
