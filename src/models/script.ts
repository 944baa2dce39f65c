import * as v from "valibot";
import { readJsonc } from "../config/jsonc.ts";
import { absolutePath } from "../platform/paths.ts";
import { UserError } from "../protocol/errors.ts";
import type { Script } from "../protocol/model.ts";

const callSchema = v.strictObject({ id: v.optional(v.string()), name: v.string(), args: v.optional(v.unknown()) });
const turnSchema = v.strictObject({ content: v.optional(v.string()), toolCalls: v.optional(v.array(callSchema)) });

/** The turns of `scripted:FILE`. */
export function readScript(file: string, workspace: string): Script {
  const paths = [absolutePath(file, Deno.cwd()), absolutePath(file, workspace)];
  for (const path of paths) {
    const turns = readJsonc(path, v.array(turnSchema));
    if (turns) return { turns, played: new Int32Array(new SharedArrayBuffer(4)) };
  }
  throw new UserError(
    `There is no script at ${paths[0]}. It should be a JSON array of {"content", "toolCalls"} turns.`,
  );
}
