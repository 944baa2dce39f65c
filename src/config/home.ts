import { join } from "node:path";
import { absolutePath, realPath, userHome } from "../platform/paths.ts";
import { UserError } from "../protocol/errors.ts";

/** The state folder. Only the real environment can move it, never a `.env` file. */
export function stateHome(): string {
  return realPath(absolutePath(Deno.env.get("HUBBLE_HOME") || join(userHome(), ".hubble"), Deno.cwd()));
}

/** The resolved path of a folder that the user named. `what` is how an error refers to it. */
export function existingFolder(path: string, what: string, from = Deno.cwd()): string {
  try {
    const folder = Deno.realPathSync(absolutePath(path, from));
    if (Deno.statSync(folder).isDirectory) return folder;
  } catch { /* Reported below. */ }
  throw new UserError(`${what} "${path}" is not a folder that exists.`);
}
