import { join } from "node:path";
import { isInside, realPath } from "../platform/paths.ts";
import { UserError } from "../protocol/errors.ts";

/** A path in a project that Hubble is to write. A cloned project could ship it as a link to a file of the user's. */
export function projectPath(workspace: string, ...parts: string[]): string {
  const path = join(workspace, ...parts);
  if (isInside(realPath(path), workspace)) return path;
  throw new UserError(`${path} is a link that leads out of the project, so Hubble will not write there.`);
}
