import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { ROOT, scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";
import { faults, OWN_FILE, program, releaseServer } from "./support.ts";

const WINDOWS_FILE = "hubble-x86_64-pc-windows-msvc.exe";

const INSTALLERS = [
  { name: "install.sh", needs: ["posix", "curl"], bin: "sh", args: [], file: OWN_FILE, as: "hubble" },
  {
    name: "install.ps1",
    needs: ["pwsh"],
    bin: "pwsh",
    args: ["-NoProfile", "-Command", "try { $input | Out-String | iex } catch { [Console]::Error.Write($_); exit 1 }"],
    file: WINDOWS_FILE,
    as: "hubble.exe",
  },
];

for (const { name, needs, bin, args, file, as } of INSTALLERS) {
  /** As the manual has it: the release's own copy, through a pipe. */
  const install = (box, script, env) =>
    box.run(args, {
      bin,
      stdin: script,
      env: { HUBBLE_REPOSITORY: "", HUBBLE_INSTALL_DIR: box.path("my bin"), ...env },
    });

  test(`${name} installs the latest release, or a chosen one, over an earlier one`, needs, async () => {
    using box = scratch(), release = releaseServer(box, "9.0.0");
    assert.match((await install(box, release.files[name])).stdout, /Installed Hubble 9\.0\.0/);
    box.write(`my bin/${as}`, "older");
    delete release.files.VERSION;
    const run = await install(box, release.files[name], { HUBBLE_VERSION: "v9.0.0" });
    assert.equal(run.code, 0, run.stderr);
    assert.equal(box.read(`my bin/${as}`), String(release.files[file]));
    assert.deepEqual(fs.readdirSync(box.path("my bin")), [as]);
  });

  test(`${name} installs nothing that it cannot verify`, needs, async () => {
    for (const [spoil, cause] of faults(file)) {
      using box = scratch({ [`my bin/${as}`]: program("1.0.0") }), release = releaseServer(box, "9.0.0");
      spoil(release.files);
      const run = await install(box, release.files[name]);
      assert.equal(run.code, 1);
      assert.match(run.stderr, cause);
      assert.equal(box.read(`my bin/${as}`), program("1.0.0"));
      assert.deepEqual(fs.readdirSync(box.path("my bin")), [as]);
    }
  });

  test(`${name} from a checkout asks for the repository`, needs, async () => {
    using box = scratch();
    assert.match((await install(box, fs.readFileSync(join(ROOT, "scripts", name)))).stderr, /Set HUBBLE_REPOSITORY/);
  });
}
