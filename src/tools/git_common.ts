import { join } from "node:path";
import * as v from "valibot";
import { writableRepository } from "../git/publish_guard.ts";
import type { ToolContext } from "./tool.ts";

export const textOf = (max: number) =>
  v.pipe(
    v.string(),
    v.check((text) => text.trim() !== "", "it is empty"),
    v.check((text) => text.length <= max, `it is over the limit of ${max} characters`),
    v.check((text) => !text.includes("\0"), "it holds a NUL character"),
  );

export const remoteArgument = v.optional(textOf(200), "origin");

/** The top of the workspace's checkout. Background jobs end first: one could change `.git` under git on the host. */
export async function takeRepository({ policy, sandbox }: ToolContext): Promise<string> {
  await sandbox.beforeWrite(join(policy.workspace, ".git", "index"));
  return await writableRepository(policy.workspace);
}
