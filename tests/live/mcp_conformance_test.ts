// Every client scenario of the official conformance suite, through the built executable.

import assert from "node:assert/strict";
import { join } from "node:path";
import { packaged } from "../mcp/support.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

/** docs/mcp.md says why. */
const UNSUPPORTED = ["elicitation-sep1034-client-defaults", "auth/cross-app-access-complete-flow"];

async function conformance(...args) {
  using box = scratch();
  const [program, ...rest] = packaged("conformance", ...args);
  rest.splice(1, 0, "--preload", join(import.meta.dirname, "../mcp/loopback_only.ts"));
  const { success, stdout, stderr } = await new Deno.Command(program, { args: rest, cwd: box.work }).output();
  return { success, output: new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr) };
}

const { output: listing } = await conformance("list", "--client");
const scenarios = Array.from(listing.matchAll(/^ +- (\S+)/gm), ([, name]) => name);

test("the suite has the 26 scenarios that the docs count", () => assert.equal(scenarios.length, 26));

for (const scenario of scenarios) {
  const passes = !UNSUPPORTED.includes(scenario);
  test(`${scenario} ${passes ? "passes" : "is not supported"}`, ["posix"], async () => {
    const client = `"${Deno.execPath()}" run -A --no-config "${
      join(import.meta.dirname, "mcp_conformance_client.ts")
    }"`;
    const { success, output } = await conformance(
      "client",
      "--command",
      client,
      "--scenario",
      scenario,
      "--timeout",
      "90000",
    );
    assert.equal(success, passes, output);
    if (passes) assert.match(output, /Passed: [1-9]\d*\/\d+, 0 failed, 0 warnings/);
  });
}
