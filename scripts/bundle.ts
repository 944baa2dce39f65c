// Builds `dist/`, or the folder that is its argument: the host in lazily loaded chunks, the core as one file, the
// assets, and a launcher.

import { join, resolve } from "node:path";
import manifest from "../deno.json" with { type: "json" };
import { DENO_FLAGS } from "../src/platform/self.ts";
import { TARGETS } from "../src/release/targets.ts";
import { copyAssets } from "./assets.ts";
import { denoOrExit, ROOT } from "./run.ts";

export const DIST = join(ROOT, "dist");

/** The project's imports, but for jsonc-parser: Deno can run only its UMD build, and bundle only its ES one. */
function importMap(): string {
  const imports = Object.entries(manifest.imports).flatMap(([name, npm]) => [
    [name, name === "jsonc-parser" ? `${npm}/lib/esm/main.js` : npm],
    [`${name}/`, `${npm.replace("npm:", "npm:/")}/`],
  ]);
  return JSON.stringify({ imports: Object.fromEntries(imports) });
}

async function writeLaunchers(folder: string): Promise<void> {
  const command = [Deno.execPath(), "run", "--quiet", "--no-config", ...DENO_FLAGS, join(folder, "main.js")];
  if (Deno.build.os === "windows") {
    await Deno.writeTextFile(join(folder, "hubble.cmd"), `@${command.map((word) => `"${word}"`).join(" ")} %*\r\n`);
  }
  const quoted = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  await Deno.writeTextFile(join(folder, "hubble"), `#!/bin/sh\nexec ${quoted} "$@"\n`, { mode: 0o755 });
}

/** `target` is a Rust target triple. It decides which native files go in. */
export async function bundle(target: string = Deno.build.target, folder = DIST): Promise<void> {
  if (!Object.hasOwn(TARGETS, target)) {
    console.error(`error: Hubble is not built for ${target}. The targets are:\n  ${Object.keys(TARGETS).join("\n  ")}`);
    Deno.exit(2);
  }
  if (folder === DIST) await Deno.remove(DIST, { recursive: true }).catch(() => {});
  await Deno.mkdir(join(folder, "assets"), { recursive: true });
  const map = join(folder, "imports.json");
  await Deno.writeTextFile(map, importMap());
  const common = ["bundle", "--quiet", "--minify", "--config=deno.json", `--import-map=${map}`];
  await Promise.all([
    denoOrExit([...common, "--code-splitting", "--external=@vscode/ripgrep", `--outdir=${folder}`, "main.ts"]),
    // A core may not read the folder that Hubble is in, so it cannot load chunks.
    denoOrExit([...common, `--output=${join(folder, "core.js")}`, "src/core/worker.ts"]),
    copyAssets(join(folder, "assets"), target),
  ]);
  await Deno.remove(map);
  await writeLaunchers(folder);
}

if (import.meta.main) await bundle(Deno.build.target, Deno.args[0] && resolve(Deno.args[0]));
