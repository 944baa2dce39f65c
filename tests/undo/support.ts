// Drives checkpoints the way a session does, and describes a tree fully enough to compare it byte for byte.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { openCheckpoints, redoTurns, undoTurns } from "../../src/checkpoints/mod.ts";
import { scratch } from "../support/scratch.ts";

/** Each path under `root` with its kind, mode and content. */
export function describeTree(root, prefix = "", found = Object.create(null)) {
  for (const name of fs.readdirSync(join(root, prefix))) {
    const key = prefix + name,
      path = join(root, key),
      info = fs.lstatSync(path),
      mode = (info.mode & 0o7777).toString(8);
    if (info.isSymbolicLink()) found[key] = `link ${fs.readlinkSync(path)}`;
    else if (info.isFile()) found[key] = `file ${mode} ${fs.readFileSync(path, "latin1")}`;
    else found[key] = `folder ${mode}`;
    if (info.isDirectory()) describeTree(root, `${key}/`, found);
  }
  return found;
}

/** Enough files that commands are not each followed by a scan. */
export function addBulk(box) {
  fs.mkdirSync(box.path("bulk"));
  for (let i = 0; i < 2100; i++) Deno.writeTextFileSync(box.path(`bulk/${i}`), "");
}

export const sleep = (ms) => new Promise((done) => setTimeout(done, ms));

/** A scratch workspace with an agent at work in it, in turn 1. */
export function agent(files = {}, policy = {}, shared = {}) {
  const box = scratch(files), session = { home: box.state, sessionId: "s", ...shared };
  const open = () =>
    openCheckpoints({
      ...session,
      policy: { workspace: box.work, additionalDirs: [], stateDir: box.state, allowSecretFiles: false, ...policy },
    });
  const self = {
    ...box,
    session,
    turn: 1,
    checkpoints: open(),
    tree: () => describeTree(box.work),
    sh: (command) => execFileSync("sh", ["-c", command], { cwd: box.work, env: box.env, stdio: "pipe" }),
    async edit(path, content) {
      await self.checkpoints.beforeWrite(self.turn, box.path(path));
      try {
        box.write(path, content);
      } finally {
        await self.checkpoints.afterWrite(self.turn, box.path(path));
      }
    },
    /** `work` is a shell command, or a function that stands for one. */
    async command(work) {
      await self.checkpoints.beforeCommand(self.turn);
      try {
        await (typeof work === "string" ? self.sh(work) : work());
      } finally {
        await self.checkpoints.afterCommand(self.turn);
      }
    },
    end: () => self.checkpoints.endTurn(self.turn++),
    /** Drops all that is in memory, as a kill would. */
    restart() {
      self.checkpoints[Symbol.dispose]();
      self.checkpoints = open();
    },
    undo: (fromTurn) => undoTurns(session, fromTurn),
    redo: () => redoTurns(session),
    [Symbol.dispose]() {
      self.checkpoints[Symbol.dispose]();
      box[Symbol.dispose]();
    },
  };
  return self;
}
