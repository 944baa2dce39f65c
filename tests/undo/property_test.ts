import * as fc from "fast-check";
import assert from "node:assert/strict";
import fs from "node:fs";
import { dirname } from "node:path";
import { realPath } from "../../src/platform/paths.ts";
import { test } from "../support/test.ts";
import { addBulk, agent } from "./support.ts";

const RUNS = Number(Deno.env.get("HUBBLE_TEST_UNDO_RUNS") ?? 60);

// Few names, so that operations collide: a file becomes a folder, a folder a link, and back.
const name = fc.constantFrom("a", "b", "__proto__", "sp ace\né");
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
const content = fc.oneof(fc.constantFrom("", "one", "two", "\ufeffx\r\n"), fc.uint8Array({ maxLength: 20 }));

const OPERATIONS = {
  write: (box, { path, content }) => box.write(path, content),
  append: (box, { path, content }) => fs.appendFileSync(box.path(path), content),
  remove: (box, { path }) => fs.rmSync(box.path(path), { recursive: true }),
  mkdir: (box, { path }) => fs.mkdirSync(box.path(path), { recursive: true }),
  move: (box, { path, other }) => fs.renameSync(box.path(path), box.path(other)),
  chmod: (box, { path, mode }) => fs.chmodSync(box.path(path), mode),
  link(box, { path, other }) {
    fs.mkdirSync(dirname(box.path(path)), { recursive: true });
    fs.symlinkSync(other, box.path(path));
  },
  /** Changes the content and neither the size nor the modification time. */
  disguise(box, { path }) {
    const { mtime } = fs.statSync(box.path(path));
    fs.writeFileSync(box.path(path), fs.readFileSync(box.path(path)).map((byte) => byte ^ 1));
    fs.utimesSync(box.path(path), mtime, mtime);
  },
};

const mode = fc.constantFrom(0o700, 0o755, 0o775);
const operation = fc.record({
  kind: fc.constantFrom("write", ...Object.keys(OPERATIONS)),
  path,
  other: path,
  content,
  mode,
});
const step = fc.oneof(
  { weight: 3, arbitrary: fc.record({ tool: path, content }) },
  { weight: 5, arbitrary: fc.record({ command: fc.array(operation, { minLength: 1, maxLength: 5 }) }) },
  { weight: 1, arbitrary: fc.constant({ restart: true }) },
);
const story = fc.record({
  start: fc.array(operation, { minLength: 8, maxLength: 16 }),
  turns: fc.array(fc.record({ steps: fc.array(step, { maxLength: 6 }), ends: fc.boolean() }), {
    minLength: 1,
    maxLength: 3,
  }),
  rewinds: fc.boolean(),
});

/** Many operations do not fit the tree that they meet. Only the file system's refusals are expected. */
function unlessRefused(error) {
  if (!error.code && !/loop of symbolic links/.test(error.message)) throw error;
}

function perform(box, operations) {
  for (const operation of operations) {
    try {
      OPERATIONS[operation.kind](box, operation);
    } catch (error) {
      unlessRefused(error);
    }
  }
}

async function check(box, { start, turns, rewinds }) {
  perform(box, start);
  const first = box.turn, trees = [];
  for (const { steps, ends } of turns) {
    trees.push(box.tree());
    for (const step of steps) {
      if (step.restart) box.restart();
      else if (step.command) await box.command(() => perform(box, step.command));
      else await Promise.try(() => box.edit(realPath(box.path(step.tool)), step.content)).catch(unlessRefused);
    }
    if (ends) await box.end();
    else box.turn++;
  }
  box.restart();
  const last = box.tree();
  for (let i = rewinds ? 0 : trees.length - 1; i >= 0; i--) {
    const report = await box.undo(first + i);
    assert.deepEqual(box.tree(), trees[i]);
    assert.deepEqual([...report?.kept ?? [], ...report?.uncovered ?? []], []);
    if (!rewinds || !report) continue;
    await box.redo();
    assert.deepEqual(box.tree(), last);
    await box.undo(first);
    assert.deepEqual(box.tree(), trees[0]);
  }
}

test("after any mix of tool and shell changes, undo restores the tree byte for byte", ["posix"], async () => {
  const property = fc.asyncProperty(story, async (story) => {
    using box = agent();
    await check(box, story);
  });
  await fc.assert(property, { seed: 4, numRuns: RUNS });
});

test("the same holds in a tree too large to scan at each step", ["posix"], async () => {
  using box = agent();
  addBulk(box);
  // The stories share a workspace, since making one takes longer than they do.
  await fc.assert(fc.asyncProperty(story, (story) => check(box, story)), {
    seed: 5,
    numRuns: RUNS / 10,
    endOnFailure: true,
  });
});
