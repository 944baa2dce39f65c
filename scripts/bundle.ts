// Builds `dist/`, or a new folder that is its argument: the host in lazily loaded chunks, the core as one file, the
// assets, and a launcher.

import { join, resolve } from "node:path";
import { lstatOrNull } from "../src/platform/paths.ts";
import { DENO_FLAGS, RUNTIME } from "../src/platform/self.ts";
import { TARGETS } from "../src/release/targets.ts";
import { quote } from "../src/text/shell_word.ts";
import { copyAssets } from "./assets.ts";
import { bundleHost } from "./chunks.ts";
import { denoOrExit, ROOT } from "./run.ts";

export const DIST = join(ROOT, "dist");

/** What starts the bundle once it is in `folder`: for sh, for cmd, and as data for `npm_launcher.js`. */
function launchers(folder: string): Record<string, string> {
  const command = [
    RUNTIME,
    "run",
    "--quiet",
    "--no-config",
    "--no-npm",
    "--no-remote",
    ...DENO_FLAGS,
    join(folder, "main.js"),
  ];
  const quoted = command.map(quote).join(" ");
  return {
    "hubble": `#!/bin/sh\nexec ${quoted} "$@"\n`,
    "command.json": JSON.stringify(command),
    ...Deno.build.os === "windows" && { "hubble.cmd": `@${command.map((word) => `"${word}"`).join(" ")} %*\r\n` },
  };
}

/** `target` is a Rust target triple, which decides the native files. */
async function bundleInto(folder: string, target: string, finalPlace: string): Promise<void> {
  await Deno.mkdir(join(folder, "assets"), { recursive: true });
  // A core may not read the folder that Hubble is in, so it cannot load chunks.
  await denoOrExit(["bundle", "--quiet", "--minify", `--output=${join(folder, "core.js")}`, "src/core/worker.ts"]);
  // Not alongside: on a new machine the first `deno bundle` fetches esbuild, and two at once undo each other.
  await Promise.all([bundleHost(folder), copyAssets(join(folder, "assets"), target)]);
  for (const [name, text] of Object.entries(launchers(finalPlace))) {
    await Deno.writeTextFile(join(folder, name), text, { mode: name === "hubble" ? 0o755 : 0o644 });
  }
}

/** The folder appears whole or not at all. Several first runs of an npm install may ask at once, and one builds it. */
async function publish(folder: string): Promise<void> {
  using lock = await Deno.open(`${folder}.lock`, { create: true, write: true });
  await lock.lock(true);
  if (lstatOrNull(folder)) return;
  const draft = `${folder}.tmp`;
  await Deno.remove(draft, { recursive: true }).catch(() => {});
  await bundleInto(draft, Deno.build.target, folder);
  await Deno.rename(draft, folder);
}

export async function bundle(target: string = Deno.build.target): Promise<void> {
  if (!Object.hasOwn(TARGETS, target)) {
    console.error(`error: Hubble is not built for ${target}. The targets are:\n  ${Object.keys(TARGETS).join("\n  ")}`);
    Deno.exit(2);
  }
  await Deno.remove(DIST, { recursive: true }).catch(() => {});
  await bundleInto(DIST, target, DIST);
}

if (import.meta.main) await (Deno.args[0] ? publish(resolve(Deno.args[0])) : bundle());
