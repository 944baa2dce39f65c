import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { call, modelServer, shell } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

const CHECK = `const { isMatch } = require("./index.js");
require("node:assert").ok(isMatch("lib/deep/a.js", "a.js", { basename: true }), "basename should match at any depth");
console.log("1 passing");
`;

test("fixes a bug in a real npm package", ["sandbox", "node"], async () => {
  using s = scratch({ "check.js": CHECK });
  fs.cpSync(dirname(createRequire(import.meta.url).resolve("picomatch")), s.work, { recursive: true });
  const original = s.read("lib/utils.js");
  const [right, wrong] = ["const last = segs[segs.length - 1];", "const last = segs[0];"];
  assert.ok(original.includes(right));
  s.write("lib/utils.js", original.replace(right, wrong));
  s.commitAll();

  using server = modelServer([
    shell("node check.js"),
    call("grep", { pattern: "exports.basename" }),
    call("read_file", { path: "lib/utils.js" }),
    call("edit_file", { path: "lib/utils.js", old_string: wrong, new_string: right }),
    shell("node check.js"),
    "Fixed basename.",
  ]);
  const args = ["-p", "fix the failing test", "--permission-mode", "accept-edits", "--allow", "shell(node*)"];
  const run = await s.run(args, { env: server.env });

  assert.equal(run.code, 0, run.stderr);
  assert.equal(run.stdout, "Fixed basename.\n");
  const [red, found, , , green] = server.results;
  assert.match(red, /basename should match at any depth/);
  assert.match(found, /lib\/utils\.js/);
  assert.match(green, /1 passing/);
  assert.equal(s.read("lib/utils.js"), original);
  assert.equal(s.git("status", "--porcelain"), " M lib/utils.js\n");
  assert.match(run.stderr, /> shell node check\.js/);
});

test("the tour runs with no key and says that it is scripted", ["sandbox"], async () => {
  using s = scratch();
  const bare = await s.run(["-p", "hello"]);
  assert.equal(bare.code, 2);
  assert.match(bare.stderr, /hubble tour/);
  const tour = await s.run(["tour"]);
  assert.equal(tour.code, 0, tour.stderr);
  assert.match(tour.stderr, /scripted model[^]*FAIL[^]*edit_file total\.sh[^]*secret file/);
  assert.equal(tour.stderr.match(/FAIL/g).length, 1);
  assert.ok(!s.exists(s.state), "the tour leaves the user's state alone");
});
