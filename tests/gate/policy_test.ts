import assert from "node:assert/strict";
import * as fc from "fast-check";
import { installedPolicy, withoutPolicy, withPolicy } from "../../src/extensions/policy_block.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

test("installing is idempotent, and uninstalling gives back every byte", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "é", " ", "\n", "\r\n", "$&", "<!-- x -->", "\ufeff") });
  const property = fc.property(text, fc.constantFrom("Be kind.", "$& $1\n\nb"), (original, policy) => {
    const installed = withPolicy(withPolicy(original, "Old.", ""), policy, "");
    assert.equal(installed, withPolicy(original, policy, ""));
    assert.equal(installedPolicy(installed, ""), policy);
    assert.equal(withoutPolicy(installed, ""), original);
  });
  return fc.assert(property, { seed: 1, numRuns: 500 });
});

test("the user's policy reaches the model until it is uninstalled", async () => {
  using box = scratch({ "rules.md": "Never touch the ledger.\n" });
  assert.match((await box.run(["policy", "install", "rules.md"])).stdout, /Installed/);
  assert.match((await box.run(["policy", "install", "rules.md"])).stdout, /up to date/);
  assert.match((await box.run(["policy", "status"])).stdout, /Never touch the ledger/);
  assert.match((await box.play([])).requests[0].messages[0].content, /Never touch the ledger/);
  assert.equal((await box.run(["policy", "uninstall"])).code, 0);
  assert.equal(box.exists(`${box.state}/AGENTS.md`), false);
});

test("a project's AGENTS.md keeps its own text, BOM and line ends", async () => {
  using box = scratch({ "rules.md": "One.\nTwo.", "AGENTS.md": "\ufeffMine.\r\n" });
  await box.run(["policy", "install", "rules.md", "--project"]);
  assert.match(box.read("AGENTS.md"), /^\ufeffMine\.\r\n\r\n<!--.*-->\r\nOne\.\r\nTwo\.\r\n<!--.*-->\r\n$/);
  box.write("AGENTS.md", `${box.read("AGENTS.md")}Later.\r\n`);
  await box.run(["policy", "uninstall", "--project"]);
  assert.equal(box.read("AGENTS.md"), "\ufeffMine.\r\nLater.\r\n");
});

test(
  "the agent, a missing file, unpaired markers and a link out of the project change nothing",
  ["posix"],
  async () => {
    const torn = "a\n<!-- hubble:policy:begin -->\nb\n";
    using box = scratch({ "rules.md": "One.", "AGENTS.md": torn, "../outside.md": "theirs", "sub/x": "" });
    Deno.symlinkSync(box.path("../outside.md"), box.path("sub/AGENTS.md"));
    const refused = async (args, message, options) => {
      const { code, stderr } = await box.run(["policy", ...args, "--project"], options);
      assert.equal(code, 2);
      assert.match(stderr, message);
    };
    await refused(["uninstall"], /Only the user/, { env: { HUBBLE_AGENT: "1" } });
    await refused(["install", "rules.md"], /Only the user/, { env: { HUBBLE_AGENT: "1" } });
    await refused(["install", "nope.md"], /"nope.md" does not exist/);
    await refused(["install", "rules.md"], /unpaired policy markers \(line 2\)/);
    await refused(["install", "rules.md", "-C", "sub"], /is a link/);
    assert.deepEqual([box.read("AGENTS.md"), box.read("../outside.md")], [torn, "theirs"]);
  },
);
