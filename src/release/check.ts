import { join } from "node:path";
import type { Config } from "../config/config.ts";
import { lstatOrNull } from "../platform/paths.ts";
import { VERSION } from "../platform/self.ts";
import { readTextFile, writeTextFile } from "../platform/text_files.ts";
import { isNewer, latestVersion } from "./releases.ts";
import { releaseRepository } from "./repository.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

/** A line to show if there is a newer release. It asks at most once a day, and never throws. Do not wait for it. */
export async function checkForUpdate({ home, settings }: Config): Promise<string | null> {
  try {
    const repository = settings.update_check && await releaseRepository();
    if (!repository) return null;
    const path = join(home, "latest_version");
    let latest = readTextFile(path) ?? "";
    if (Math.abs(Date.now() - (lstatOrNull(path)?.mtime?.getTime() ?? 0)) > DAY_MS) {
      // Dating the file first makes an attempt that fails, or is cut short, count as today's.
      writeTextFile(path, latest, 0o600);
      writeTextFile(path, latest = await latestVersion(repository), 0o600);
    }
    return isNewer(latest, VERSION) ? `Hubble ${latest} is out, and this is ${VERSION}. Run \`hubble update\`.` : null;
  } catch {
    return null;
  }
}
