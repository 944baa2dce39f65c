import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { editFileTool } from "../../src/tools/edit_file.ts";
import { globTool } from "../../src/tools/glob.ts";
import { grepTool } from "../../src/tools/grep.ts";
import { listDirTool } from "../../src/tools/list_dir.ts";
import { readFileTool } from "../../src/tools/read_file.ts";
import { writeFileTool } from "../../src/tools/write_file.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";
import { edit, EDITING, glob, grep, read, together, write } from "./calls.ts";

test("the file tools' specs stay small", () => {
  const size = (tools) => JSON.stringify(tools.map(({ spec }) => spec)).length;
  const basic = [readFileTool, writeFileTool, editFileTool];
  assert.ok(size(basic) < 1400, `${size(basic)}`);
  assert.ok(size([...basic, grepTool, globTool, listDirTool]) < 2500);
});

test("read_file numbers lines, pages, and says what to do when it cannot", async () => {
  using box = scratch({
    "a.txt": "\ufeffone\r\ntwo\r\nthree",
    "empty": "",
    "wide.txt": Buffer.from("\ufeffhé\r\n", "utf16le"),
    "old.txt": Buffer.from("caf\xe9 \x80\n", "latin1"),
  });
  const reads = ["empty", "wide.txt", "old.txt", "missing", ".", "a.txt/x"].map((path) => read(path));
  const { results } = await box.play([
    together(read("a.txt"), read("a.txt", { offset: "2", limit: 1 }), read("a.txt", { offset: 9 }), ...reads),
  ]);
  const expected = [
    /^1\tone\n2\ttwo\n3\tthree$/,
    /^2\ttwo\n.*Continue with offset=3/,
    /ends at line 3/,
    /is empty/,
    /^1\thé$/,
    /^1\tcafé €$/,
    /missing does not exist\. Use glob/,
    /is a folder\. Use list_dir/,
    /Cannot read .*x: Not a directory|does not exist/,
  ];
  expected.forEach((pattern, i) => assert.match(results[i], pattern));
});

test("a minified line, a huge log, a binary and a notebook do not flood the context", async () => {
  const output = { data: { "image/png": "iVBORw0K".repeat(50_000) } };
  using box = scratch({
    "app.min.js": `${"f(x);".repeat(400_000)}\nend\n`,
    "huge.log": `${"a line of the log\n".repeat(1_000_000)}the last\n`,
    "program": new Uint8Array(100_000),
    "plot.ipynb": { cells: [{ outputs: [output], source: ["plot(x)"] }] },
  });
  const { results } = await box.play([
    together(read("app.min.js"), read("huge.log"), read("huge.log", { offset: 1_000_001 }), read("program")),
    together(read("plot.ipynb"), grep("f\\(x"), edit("huge.log", "the last", "x")),
  ], EDITING);
  const [minified, head, tail, binary, notebook, found, refused] = results;
  assert.match(minified, /^1\t.{2000}\[… 1998000 more characters\]\n2\tend\n\[Line 1 is cut short/);
  assert.ok(head.length <= 30_000 && /Continue with offset=\d+\.\]$/.test(head));
  assert.equal(tail, "1000001\tthe last");
  assert.match(binary, /is a binary file of 100000 bytes/);
  assert.ok(notebook.length < 1000 && notebook.includes("plot(x)"), notebook);
  assert.ok(found.startsWith("app.min.js:1:f(x);") && found.length < 500);
  assert.match(refused, /over 16 MB/);
});

test("a FIFO hangs no tool", ["posix"], async () => {
  using box = scratch();
  execFileSync("mkfifo", [box.path("pipe")]);
  const calls = [read("pipe"), write("pipe", "x"), edit("pipe", "a", "b"), grep("x", { path: "pipe" }), grep("x")];
  const { results } = await box.play([together(...calls)], EDITING);
  for (const result of results.slice(0, 3)) assert.match(result, /is a pipe, socket or device/);
  assert.match(results[3], /neither a file nor a folder/);
  assert.match(results[4], /^No matches/);
});

test("a decomposed name is found by its composed spelling", async () => {
  const typed = "résumés/café.txt", onDisk = typed.normalize("NFD");
  using box = scratch({ [onDisk]: "old\n" });
  const { results } = await box.play([glob("café*"), read(typed), write(typed, "new\n")], EDITING);
  assert.deepEqual(results.slice(0, 2), [onDisk, "1\told"]);
  assert.equal(box.read(onDisk), "new\n");
  assert.equal([...Deno.readDirSync(box.work)].length, 1);
});
