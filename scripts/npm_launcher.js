#!/usr/bin/env node
// The `hubble` that `npm install -g` puts on the PATH. Its first run bundles Hubble with the Deno that npm installed
// beside it. An install script cannot do that: with one, a global install from a git URL fails.

import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import { constants, homedir, tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const SELF = fileURLToPath(import.meta.url);
const ROOT = join(SELF, "../..");
const WINDOWS = process.platform === "win32";

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

function findDeno() {
  const name = `@deno/${process.platform}-${process.arch}${process.platform === "linux" ? "-glibc" : ""}`;
  try {
    return createRequire(SELF).resolve(`${name}/${WINDOWS ? "deno.exe" : "deno"}`);
  } catch {
    fail(`${name} is not installed. Install Hubble again, on a supported system and without --omit=optional.`);
  }
}

function isWritable(folder) {
  try {
    fs.rmdirSync(fs.mkdtempSync(join(folder, "probe-")));
    return true;
  } catch {
    return false;
  }
}

/** The command that runs the bundle in a folder, unless there is none or it has been moved. */
function commandIn(folder) {
  const file = join(folder, "command.json");
  const command = fs.existsSync(file) && JSON.parse(fs.readFileSync(file, "utf8"));
  return command && fs.existsSync(command[0]) ? command : null;
}

function build(folder) {
  if (fs.existsSync(folder) && !commandIn(folder)) fs.rmSync(folder, { recursive: true });
  console.error("Building Hubble for its first run. This downloads its packages, once.");
  const deno = findDeno();
  // From a copy, since Deno looks for no deno.json under node_modules.
  const copy = fs.mkdtempSync(join(tmpdir(), "hubble-build-"));
  for (const path of JSON.parse(fs.readFileSync(join(ROOT, "package.json"), "utf8")).files) {
    fs.cpSync(join(ROOT, path), join(copy, path), { recursive: true });
  }
  const args = ["run", "--quiet", "--allow-all", "scripts/bundle.ts", folder];
  // Standard input and output belong to the command that was asked for.
  const { status, error } = spawnSync(deno, args, { cwd: copy, stdio: ["ignore", 2, 2] });
  fs.rmSync(copy, { recursive: true });
  if (status !== 0) fail(`Hubble could not be built${error ? `: ${error.message}` : ""}. Run it again to retry.`);
  return commandIn(folder);
}

/** Node would add its own start-up time and memory to every run, so this file gets a head that sh runs and Node skips. */
function bypassNode(command) {
  const words = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  const head = `#!/bin/sh\n":" //; [ -x ${words[0]} ] && exec ${words.join(" ")} "$@"; exec node "$0" "$@"\n`;
  const draft = `${SELF}.${process.pid}`;
  fs.writeFileSync(draft, fs.readFileSync(SELF, "utf8").replace(/^#!.*\n(":".*\n)?/, () => head), { mode: 0o755 });
  fs.renameSync(draft, SELF);
}

function prepare() {
  if (basename(dirname(ROOT)) !== "node_modules") {
    fail(`npm has only linked to ${ROOT}. Install a copy, from that folder: npm install -g --install-links .`);
  }
  const shared = join(ROOT, "dist");
  if (isWritable(ROOT)) {
    const command = commandIn(shared) ?? build(shared);
    if (!WINDOWS) bypassNode(command);
    return command;
  }
  // Installed by root. The state folder is the one place of the user's that no sandboxed command can write.
  const state = process.env.HUBBLE_HOME || join(homedir(), ".hubble");
  const own = resolve(state, "bin", `build-${Math.floor(fs.statSync(SELF).ctimeMs)}`);
  fs.mkdirSync(dirname(own), { recursive: true, mode: 0o700 });
  return commandIn(shared) ?? commandIn(own) ?? build(own);
}

const [program, ...args] = prepare();
const child = spawn(program, [...args, ...process.argv.slice(2)], { stdio: "inherit" });
// On Windows the console tells the child itself, and `kill` would end it on the spot.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => WINDOWS || child.kill(signal));
child.on("error", (error) => fail(`Cannot start ${program}: ${error.message}.`));
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
