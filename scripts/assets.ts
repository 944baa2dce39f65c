// The files that ship beside the code. `assetUrl` finds them at run time.

import { basename, join } from "node:path";
import { rgPath } from "@vscode/ripgrep";

export async function copyAssets(folder: string, target: string): Promise<void> {
  if (target !== Deno.build.target) throw new Error(`No ripgrep for ${target}.`);
  await Deno.mkdir(folder, { recursive: true });
  const ripgrep = join(folder, basename(rgPath));
  await Deno.writeFile(ripgrep, await Deno.readFile(rgPath), { mode: 0o755 });
}
