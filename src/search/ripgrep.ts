import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { lstatOrNull } from "../platform/paths.ts";
import { assetUrl, IS_BUNDLED, VERSION } from "../platform/self.ts";
import { messageOf, UserError } from "../protocol/errors.ts";

const NAME = Deno.build.os === "windows" ? "rg.exe" : "rg";

/** The ripgrep that ships with Hubble. */
export async function ripgrepPath(stateDir: string): Promise<string> {
  if (!IS_BUNDLED) return (await import("@vscode/ripgrep")).rgPath;
  return Deno.build.standalone ? extracted(stateDir) : fileURLToPath(assetUrl(NAME));
}

/** A file inside an executable cannot be run. The copy runs unconfined, so it goes where no command can replace it. */
function extracted(stateDir: string): string {
  const { size } = Deno.statSync(assetUrl(NAME));
  const path = join(stateDir, "bin", `${VERSION}-${Deno.build.arch}-${NAME}`);
  if (lstatOrNull(path)?.size === size) return path;
  const draft = `${path}.${Deno.pid}.tmp`;
  try {
    Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    Deno.writeFileSync(draft, Deno.readFileSync(assetUrl(NAME)), { mode: 0o700 });
    Deno.renameSync(draft, path);
    return path;
  } catch (error) {
    if (lstatOrNull(draft)) Deno.removeSync(draft);
    throw new UserError(`Cannot unpack ripgrep to ${path}: ${messageOf(error)}. Make that folder writable.`, 1);
  }
}
