// Puts a release in an executable's place, whole or not at all. The checksum catches a damaged or altered download. It
// comes from the same release, so it is no defence against whoever can publish one: the provenance attestation is.

import { writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, UserError } from "../protocol/errors.ts";
import { download, downloadText, releaseUrl } from "./releases.ts";
import { executableSuffix, releaseFile } from "./targets.ts";

const MAX_EXECUTABLE_BYTES = 512 * 1024 * 1024;

async function verifiedDownload(repository: string, version: string): Promise<Uint8Array> {
  const file = releaseFile(Deno.build.target);
  const sums = await downloadText(releaseUrl(repository, version, "SHA256SUMS"));
  const expected = sums.split("\n").map((line) => line.trim().split(/ [ *]/)).find(([, name]) => name === file)?.[0];
  if (!expected) throw new Error(`Release ${version} lists no checksum for ${file}.`);
  const bytes = await download(releaseUrl(repository, version, file), MAX_EXECUTABLE_BYTES);
  const actual = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)).toHex();
  if (actual !== expected) throw new Error(`${file} does not match its checksum: it is damaged or has been altered.`);
  return bytes;
}

async function assertRuns(program: string, version: string): Promise<void> {
  let said: string;
  try {
    const signal = AbortSignal.timeout(60_000);
    const { stdout, stderr } = await new Deno.Command(program, { args: ["--version"], signal }).output();
    said = new TextDecoder().decode(stdout.length ? stdout : stderr).trim();
  } catch (error) {
    said = messageOf(error);
  }
  if (said !== version) {
    throw new Error(`Release ${version} does not run here. Asked for its version, it said: ${said}`);
  }
}

/** Windows cannot replace a program that is running, but can move it aside. The next update removes it. */
function replace(executable: string, draft: string): void {
  if (Deno.build.os !== "windows") return Deno.renameSync(draft, executable);
  const aside = `${executable}.old`;
  Deno.renameSync(executable, aside);
  try {
    Deno.renameSync(draft, executable);
  } catch (error) {
    Deno.renameSync(aside, executable);
    throw error;
  }
}

export async function swapIn(repository: string, version: string, executable: string): Promise<void> {
  // Beside the executable, since a rename is atomic only within one disk.
  const draft = `${executable}.${Deno.pid}.new${executableSuffix(Deno.build.target)}`;
  try {
    const bytes = await verifiedDownload(repository, version);
    // Flushed, so that a power cut after the rename cannot leave an empty file.
    writeFileSync(draft, bytes, { flag: "wx", mode: Deno.statSync(executable).mode ?? undefined, flush: true });
    await assertRuns(draft, version);
    replace(executable, draft);
  } catch (error) {
    await Deno.remove(draft).catch(() => {});
    const cause = /EACCES|EPERM|EROFS/.test(messageOf(error)) || error instanceof Deno.errors.PermissionDenied
      ? `Cannot write to ${dirname(executable)}. Run the update as that folder's owner.`
      : messageOf(error);
    throw new UserError(`${cause}\n${executable} is unchanged.`, 1);
  }
}
