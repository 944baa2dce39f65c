import assert from "node:assert/strict";
import * as fc from "fast-check";
import { fullName, offeredNames, serverPart } from "../../src/extensions/mcp/names.ts";
import { checkEndpoint } from "../../src/extensions/mcp/oauth/endpoints.ts";
import { parseArguments } from "../../src/extensions/mcp/prompts.ts";
import { readSchema } from "../../src/extensions/mcp/schema.ts";
import { parseRule } from "../../src/gate/rules.ts";
import { test } from "../support/test.ts";

const SEEDED = { seed: 7, numRuns: 300 };
const name = fc.string({
  unit: fc.constantFrom("a", "b", "_", "-", ".", " ", "é", "😀", "x".repeat(30)),
  minLength: 1,
});

test("offered names are distinct, and fit every API", () => {
  fc.assert(
    fc.property(name, fc.uniqueArray(name), (server, tools) => {
      const offered = [...offeredNames(server, tools).values()];
      assert.equal(new Set(offered).size, tools.length);
      for (const name of offered) assert.match(name, /^mcp__[\w-]{1,59}$/);
    }),
    SEEDED,
  );
});

test("a rule for one server covers its tools and no other's", () => {
  fc.assert(
    fc.property(name, name, name, (one, other, tool) => {
      const covers = parseRule(`mcp__${serverPart(one)}`).names(fullName(other, tool));
      assert.equal(covers, serverPart(one) === serverPart(other));
    }),
    SEEDED,
  );
});

test("a login's addresses may not lead inward or off the web", () => {
  const allows = (server, url) => {
    try {
      return !!checkEndpoint(new URL(url), new URL(server));
    } catch {
      return false;
    }
  };
  const remote = "https://mcp.example.com/mcp", local = "http://localhost:3000/mcp";
  for (const url of ["https://login.example.org/a", "https://10.0.0.5/sso"]) assert.ok(allows(remote, url), url);
  assert.ok(allows(local, "http://127.0.0.1:4000/token"));
  assert.ok(allows("http://tools.internal/mcp", "http://tools.internal/token"));
  const never = ["http://login.example.org/", "https://169.254.169.254/", "https://[::ffff:a9fe:a9fe]/", "file:///x"];
  for (const url of [...never, "vscode://x/y", `blob:${remote}`]) {
    assert.ok(!allows(remote, url) && !allows(local, url), url);
  }
  for (const url of ["http://localhost:2375/", "https://127.1/", "https://[::1]/"]) {
    assert.ok(!allows(remote, url), url);
  }
});

test("a prompt's arguments are read as people type them", () => {
  const parse = (text, ...names) =>
    parseArguments(text, { arguments: names.map((name, i) => ({ name, required: i === 0 })) }, "mcp__s__p");
  assert.deepEqual(parse("city=New York State='N Y'", "city", "state"), { city: "New York", state: "N Y" });
  assert.deepEqual(parse('city="a state=b" state=', "city", "state"), { city: "a state=b", state: "" });
  assert.deepEqual(parse("Paris state=TX", "city", "state"), { city: "Paris", state: "TX" });
  assert.deepEqual(parse("why isn't x=1?\nreally", "question"), { question: "why isn't x=1?\nreally" });
  assert.throws(() => parse("state=TX", "city", "state"), /needs city. Usage: \/mcp__s__p city=… \[state=…\]/);
  assert.throws(() => parse("city=a stat=b", "city", "state"), /no argument "stat"/);
  assert.throws(() => parse("hello"), /takes no arguments/);
});

test("schemas of older drafts are kept, but not put in a tool list", () => {
  const isPortable = (a) => readSchema({ type: "object", properties: { a }, $defs: { "b/c": {} } }).portable;
  const fine = [true, {}, { type: ["string", "null"] }, { $ref: "#/$defs/b~1c" }, {
    properties: { type: {}, items: {} },
  }];
  for (const schema of fine) assert.ok(isPortable(schema), JSON.stringify(schema));
  const odd = [{ type: "array" }, { items: [{}] }, { required: true }, { exclusiveMinimum: true }, {
    $ref: "other.json",
  }];
  for (const schema of odd) assert.ok(!isPortable(schema), JSON.stringify(schema));
});
