// Makes a release of a folder of executables: adds the install scripts, stamped with `HUBBLE_REPOSITORY`, the version,
// and a checksum of every file.

import { basename, join } from "node:path";
import { folderEntries } from "../../src/platform/paths.ts";
import { VERSION } from "../../src/platform/self.ts";
import { chosenRepository } from "../../src/release/repository.ts";
import { releaseFile, TARGETS } from "../../src/release/targets.ts";
import { digest } from "../../src/text/digest.ts";
import { ROOT } from "../run.ts";

export function assemble(folder: string, repository: string, version: string): void {
  const present = folderEntries(folder).map((path) => basename(path));
  const missing = Object.keys(TARGETS).map(releaseFile).filter((file) => !present.includes(file));
  if (missing.length) throw new Error(`${folder} lacks ${missing.join(", ")}.`);

  for (const name of ["install.sh", "install.ps1"]) {
    const script = Deno.readTextFileSync(join(ROOT, "scripts", name));
    Deno.writeTextFileSync(join(folder, name), script.replace("stamp=''", `stamp='${repository}'`));
  }
  Deno.writeTextFileSync(join(folder, "VERSION"), `${version}\n`);
  const sums = folderEntries(folder).filter((path) => basename(path) !== "SHA256SUMS")
    .map((path) => `${digest(Deno.readFileSync(path))}  ${basename(path)}\n`);
  Deno.writeTextFileSync(join(folder, "SHA256SUMS"), sums.join(""));
}

if (import.meta.main) {
  const [folder] = Deno.args, repository = chosenRepository();
  if (!folder || !repository) throw new Error("Usage: HUBBLE_REPOSITORY=OWNER/REPO assemble.ts FOLDER");
  assemble(folder, repository, VERSION);
}
