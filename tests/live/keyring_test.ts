// Keys through a real Secret Service: gnome-keyring on a private D-Bus. Set HUBBLE_BIN to try a compiled executable.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { addProvider, KEY, vendorServer } from "../models/servers/mod.ts";
import { filesHolding, task } from "../models/support.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

/** Starts a bus with an unlocked keyring whose files are in the scratch home. Both end when its input closes. */
async function secretService(box) {
  const script = `printf password | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null &
    until dbus-send --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.GetNameOwner string:org.freedesktop.secrets >/dev/null; do sleep 0.1; done
    echo "$DBUS_SESSION_BUS_ADDRESS"; read _; kill $!`;
  const env = { ...box.env, XDG_RUNTIME_DIR: box.env.TMPDIR };
  const child = spawn("dbus-run-session", ["sh", "-c", script], { env, stdio: ["pipe", "pipe", "ignore"] });
  const [address] = await once(child.stdout, "data");
  const exited = once(child, "exit");
  return { address: String(address).trim(), [Symbol.asyncDispose]: () => (child.stdin.end(), exited) };
}

test("keys are stored in, read from, moved to and removed from a Secret Service", [
  "linux",
  "dbus-run-session",
  "dbus-send",
  "gnome-keyring-daemon",
], async () => {
  using box = scratch();
  using server = vendorServer("chat");
  await using service = await secretService(box);
  const useBus = (address) => Object.assign(box.env, { HUBBLE_KEY_STORE: "", DBUS_SESSION_BUS_ADDRESS: address });
  const noBus = `unix:path=${box.path("no-bus")}`;

  useBus(noBus);
  assert.match((await addProvider(box, "early", server)).stdout, /no credential store/);
  useBus(service.address);
  assert.match((await addProvider(box, "late", server)).stdout, /key is in the credential store/);
  assert.equal(filesHolding(box.home, KEY).length, 1);
  assert.match((await box.run(["provider", "secure"])).stdout, /Moved 1 key/);
  assert.deepEqual(filesHolding(box.home, KEY), []);
  for (const name of ["early", "late"]) assert.equal((await task(box, ["--provider", name])).json.result, "done");

  useBus(noBus);
  assert.match((await task(box)).json.error, /cannot be found. Unlock or start the credential store/);
  useBus(service.address);
  const saved = box.read(`${box.state}/providers.json`);
  assert.equal((await box.run(["provider", "remove", "late"])).code, 0);
  box.write(`${box.state}/providers.json`, saved);
  assert.match((await task(box, ["--provider", "late"])).json.error, /cannot be found/);
});
