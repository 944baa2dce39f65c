// A release as the workflow assembles it, served from loopback as GitHub lays it out.

import fs from "node:fs";
import { join } from "node:path";
import { assemble } from "../../scripts/release/assemble.ts";
import { releaseFile, TARGETS } from "../../src/release/targets.ts";

export const OWN_FILE = releaseFile(Deno.build.target);

/** A stand-in for an executable. */
export const program = (version) => `#!/bin/sh\necho ${version}\n`;

/** `files` is open to change: a test may alter one, remove one, or put a function that gives a Response in its place. */
export function releaseServer(box, version, executable = program(version)) {
  const requests = [], files = {}, stop = new AbortController();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} }, (request) => {
    const path = new URL(request.url).pathname;
    requests.push(path);
    const name = path.split(`/tools/hubble/releases/download/v${version}/`)[1] ??
      path.split("/tools/hubble/releases/latest/download/")[1];
    const file = files[name];
    return typeof file === "function" ? file() : new Response(file ?? "Not Found", { status: file ? 200 : 404 });
  });
  const url = `http://127.0.0.1:${server.addr.port}/tools/hubble`;
  const folder = fs.mkdtempSync(join(box.root, "release-"));
  for (const name of Object.keys(TARGETS).map(releaseFile)) {
    fs.writeFileSync(join(folder, name), name === OWN_FILE ? executable : name);
  }
  assemble(folder, url, version);
  for (const name of fs.readdirSync(folder)) files[name] = fs.readFileSync(join(folder, name));
  return { url, files, requests, env: { HUBBLE_REPOSITORY: url }, [Symbol.dispose]: () => stop.abort() };
}

/** The ways for a download to go wrong, each with what the error should say. */
export const faults = (name) => [
  [(files) => files[name] = program("9.0.0") + "# altered\n", /checksum/],
  [(files) => files.SHA256SUMS = "<html>Sign in</html>", /checksum/],
  [(files) => delete files.SHA256SUMS, /Cannot download .*SHA256SUMS/],
  [(files) => delete files[name], /Cannot download .*hubble-/],
];
