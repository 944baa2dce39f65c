// Keeps what the gate would refuse out of listings and search results: secret files, the state folder, denied paths. It
// goes by name, so it does not stop a copy or a hard link of such a file.

import { join } from "node:path";
import { nameDenial, pathRefusal } from "../gate/paths.ts";
import type { Policy } from "../protocol/policy.ts";

/** A folder that the gate has let a call read: where it is, and how the model named it. */
export interface Root {
  path: string;
  given: string;
}

/** Whether the model may learn of a path, given relative to the root. */
export function visibility({ path, given }: Root, policy: Policy): (name: string) => boolean {
  return (name) =>
    pathRefusal("read", join(path, name), policy, path) === null &&
    (given === path || nameDenial("read", join(given, name), policy) === null);
}
