import assert from "node:assert/strict";
import fs from "node:fs";
import { fileOperations } from "../../src/core/files/mod.ts";
import { editFileTool } from "../../src/tools/edit_file.ts";
import { readFileTool } from "../../src/tools/read_file.ts";
import { writeFileTool } from "../../src/tools/write_file.ts";
import { call } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";
import { edit, EDITING, read, together, write } from "./calls.ts";

test("a file must have been read, and be unchanged in content since", async () => {
  using box = scratch({ "a": "one\n" });
  const after = (action, turn) => () => (action(), turn);
  const { results } = await box.play([
    together(edit("a", "one", "x"), write("a", "x")),
    read("a"),
    after(() => fs.utimesSync(box.path("a"), 5, 5), edit("a", "one", "two")),
    after(() => (box.write("a", "TWO\n"), fs.utimesSync(box.path("a"), 5, 5)), write("a", "x")),
  ], EDITING);
  for (const result of results.slice(0, 2)) assert.match(result, /have not read .* Call read_file/);
  assert.equal(results[3], "Edited a at line 1.");
  assert.match(results[4], /has changed since you read it/);
  assert.equal(box.read("a"), "TWO\n");
});

test("overwriting needs every line to have been seen, in one page or several", async () => {
  using box = scratch({ "a": "1\n2\n3\n", "long": `${"x ".repeat(10_000)}\n`.repeat(2), "prose": "x ".repeat(2000) });
  const { results } = await box.play([
    together(read("a", { limit: 1 }), read("a", { offset: 3 }), read("long"), read("prose")),
    together(write("a", "lost\n"), write("long", "lost\n")),
    together(read("a", { offset: 2 }), read("long", { limit: 1 })),
    read("long", { offset: 2, limit: 1 }),
    together(write("a", "new\n"), write("long", "new\n"), write("prose", "new\n")),
  ], EDITING);
  for (const result of results.slice(4, 6)) assert.match(result, /seen only part/);
  assert.deepEqual(["a", "long", "prose"].map(box.read), ["new\n", "new\n", "new\n"]);
});

test("parallel edits of one file all apply, and a list of edits is all or none", async () => {
  using box = scratch();
  const several = (...pairs) =>
    call("edit_file", { path: "x/y/a", edits: pairs.map(([old_string, new_string]) => ({ old_string, new_string })) });
  const { results } = await box.play([
    write("x/y/a", "a\nb\nc\nd\n"),
    together(edit("x/y/a", "a", "A"), edit("x/y/a", "b", "B")),
    several(["d", "lost"], ["absent", "x"]),
    several(["c", "see"], ["see", "C"]),
    call("edit_file", { path: "x/y/a", old_string: "d" }),
  ], EDITING);
  assert.match(results[3], /Edit 2 of 2 failed, so none was made/);
  assert.match(results[5], /Give both old_string and new_string/);
  assert.equal(box.read("x/y/a"), "A\nB\nC\nd\n");
});

test("an overwritten file keeps its encoding, BOM and line ends, and refuses what it cannot hold", async () => {
  const latin1 = Buffer.from("caf\xe9\n", "latin1");
  using box = scratch({ "wide": Buffer.from("\ufeffa\r\nb\r\n", "utf16le"), "old": latin1 });
  const { results } = await box.play([
    together(read("wide"), read("old")),
    together(write("wide", "é\n😀\n"), edit("old", "café", "café → bar")),
  ], EDITING);
  assert.deepEqual(fs.readFileSync(box.path("wide")), Buffer.from("\ufeffé\r\n😀\r\n", "utf16le"));
  assert.match(results[3], /Latin-1 .* cannot hold "→"/);
  assert.deepEqual(fs.readFileSync(box.path("old")), latin1);
});

test("mode bits, owner, symlinks and hard links survive", ["posix"], async () => {
  using box = scratch({ "script": "old\n", "target": "old\n", "first": "old and long\n", "left": "old\n" });
  if (Deno.uid() === 0) fs.chownSync(box.path("script"), 1234, 5678);
  fs.chmodSync(box.path("script"), 0o2777);
  fs.symlinkSync("target", box.path("link"));
  fs.linkSync(box.path("first"), box.path("second"));
  fs.linkSync(box.path("left"), box.path("right"));
  const identity = () => ["mode", "uid", "gid"].map((key) => fs.statSync(box.path("script"))[key]);
  const before = identity();
  await box.play([
    together(...["script", "link", "first", "left"].map((path) => read(path))),
    together(
      edit("script", "old", "new"),
      write("link", "new\n"),
      write("first", "new\n"),
      edit("left", "old", "longer"),
    ),
  ], EDITING);
  assert.deepEqual(["script", "target", "second", "right"].map(box.read), ["new\n", "new\n", "new\n", "longer\n"]);
  assert.deepEqual(identity(), before);
  assert.equal(fs.readlinkSync(box.path("link")), "target");
  assert.deepEqual(fs.readdirSync(box.work).sort(), ["first", "left", "link", "right", "script", "second", "target"]);
});

test("a read still counts in a continued session", async () => {
  using box = scratch({ "a": "old\n" });
  await box.play([read("a")]);
  await box.play([write("a", "new\n")], [...EDITING, "--continue"]);
  assert.equal(box.read("a"), "new\n");
});

test("a preview shows the change and makes none, and what changes while the user looks is not overwritten", async () => {
  using box = scratch({ "a": "old\n" });
  const context = { policy: { workspace: box.work }, files: fileOperations, sightings: new Map() };
  const plan = (tool, args) => tool.validate(args).plan(context);
  context.sightings.set(box.path("a"), (await plan(readFileTool, { path: "a" }).run()).sighting);
  const editing = plan(editFileTool, { path: "a", old_string: "old", new_string: "new" });
  const creating = plan(writeFileTool, { path: "b", content: "new\n" });
  assert.deepEqual(await editing.preview(), { kind: "diff", path: "a", before: "old\n", after: "new\n" });
  assert.deepEqual(await creating.preview(), { kind: "diff", path: "b", before: null, after: "new\n" });
  assert.deepEqual([box.read("a"), box.exists("b")], ["old\n", false]);

  for (const path of ["a", "b"]) box.write(path, "old, and the user's\n");
  await assert.rejects(editing.run(), /has changed/);
  await assert.rejects(creating.run(), /have not read/);
});
