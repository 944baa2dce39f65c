import { RUNTIME, VERSION } from "../../platform/self.ts";
import { print, printError } from "../../platform/stdio.ts";
import { UserError } from "../../protocol/errors.ts";
import { isNewer, latestVersion } from "../../release/releases.ts";
import { releaseRepository } from "../../release/repository.ts";
import { swapIn } from "../../release/swap.ts";

const REINSTALL = "Update it the way that you installed it, with npm or from a checkout.";

export async function update({ check }: { check?: boolean }): Promise<void> {
  const repository = await releaseRepository();
  if (!repository) {
    throw new UserError(`This Hubble was not built as a release, so it has no releases to check. ${REINSTALL}`);
  }
  const latest = await latestVersion(repository);
  if (!isNewer(latest, VERSION)) return print(`Hubble ${VERSION} is up to date.`);
  if (check) return print(`Hubble ${latest} is out, and this is ${VERSION}.`);
  // The executable would be Deno itself.
  if (!Deno.build.standalone) {
    throw new UserError(`Hubble ${latest} is out, but this one is not a single executable. ${REINSTALL}`);
  }
  printError(`Downloading Hubble ${latest} from ${repository}`);
  await swapIn(repository, latest, Deno.realPathSync(RUNTIME));
  print(`Updated Hubble from ${VERSION} to ${latest}.`);
}
