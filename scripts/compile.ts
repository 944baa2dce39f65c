// Builds `dist/bin/hubble`, the single executable, from the bundle.

import { parseArgs } from "node:util";
import { DENO_FLAGS } from "../src/platform/self.ts";
import { bundle } from "./bundle.ts";
import { denoOrExit } from "./run.ts";

const { target = Deno.build.target } = parseArgs({ args: Deno.args, options: { target: { type: "string" } } }).values;
await bundle(target);
await denoOrExit([
  "compile",
  "--no-config",
  "--no-check",
  ...DENO_FLAGS,
  `--target=${target}`,
  "--include=dist/core.js",
  "--include=dist/assets",
  "--output=dist/bin/hubble",
  "dist/main.js",
]);
