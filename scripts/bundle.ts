// Builds `dist/`: the host in lazily loaded chunks, the core as one file, the assets, and a launcher.

import { join } from "node:path";
import { DENO_FLAGS } from "../src/platform/self.ts";
import { copyAssets } from "./assets.ts";
import { denoOrExit, ROOT } from "./run.ts";

export const DIST = join(ROOT, "dist");

/** `target` is a Rust target triple. It decides which ripgrep goes in. */
export async function bundle(target: string = Deno.build.target): Promise<void> {
  await Deno.remove(DIST, { recursive: true }).catch(() => {});
  const common = ["bundle", "--quiet", "--minify"];
  await Promise.all([
    denoOrExit([...common, "--code-splitting", "--external=@vscode/ripgrep", "--outdir=dist", "main.ts"]),
    // A core may not read the folder that Hubble is in, so it cannot load chunks.
    denoOrExit([...common, "--output=dist/core.js", "src/core/worker.ts"]),
    copyAssets(join(DIST, "assets"), target),
  ]);
  const command = [Deno.execPath(), "run", "--quiet", "--no-config", ...DENO_FLAGS, join(DIST, "main.js")];
  if (Deno.build.os === "windows") {
    await Deno.writeTextFile(join(DIST, "hubble.cmd"), `@${command.map((word) => `"${word}"`).join(" ")} %*\r\n`);
  }
  const quoted = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  await Deno.writeTextFile(join(DIST, "hubble"), `#!/bin/sh\nexec ${quoted} "$@"\n`, { mode: 0o755 });
}

if (import.meta.main) await bundle();
