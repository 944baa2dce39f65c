// Where this Hubble's releases are. The source names no place: a build is stamped with one.

import { assetUrl } from "../platform/self.ts";
import { UserError } from "../protocol/errors.ts";

export const STAMP_ASSET = "repository.txt";

/** Only characters that mean nothing to a shell or to YAML, since the address is written into scripts and workflows. */
const ADDRESS = /^(https:\/\/[a-z\d.-]+|http:\/\/(127\.0\.0\.1|localhost))(:\d+)?(\/[\w.-]+)+$/i;

/** The address for `OWNER/REPO` or for a repository's URL. `what` is how an error refers to it. */
export function repositoryUrl(given: string, what: string): string {
  const name = given.trim().replace(/(\.git)?\/*$/, "");
  const url = /^[\w-]+\/[\w.-]+$/.test(name) ? `https://github.com/${name}` : name;
  if (ADDRESS.test(url)) return url;
  throw new UserError(`${what} is "${given}". Give OWNER/REPO, or a repository's https address.`);
}

/** What `HUBBLE_REPOSITORY` names: null for `none`, and undefined if it is not set. */
export function chosenRepository(): string | null | undefined {
  const given = Deno.env.get("HUBBLE_REPOSITORY");
  if (!given) return undefined;
  return given === "none" ? null : repositoryUrl(given, "HUBBLE_REPOSITORY");
}

/** The environment's choice, else this build's stamp, else null. */
export async function releaseRepository(): Promise<string | null> {
  const chosen = chosenRepository();
  return chosen !== undefined ? chosen : await Deno.readTextFile(assetUrl(STAMP_ASSET)).catch(() => null);
}
