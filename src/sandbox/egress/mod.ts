// How a sandbox with no network of its own is wired to the proxy.

import { join } from "node:path";
import { classOfHost, parseDomains } from "../../gate/addresses.ts";
import type { Policy } from "../../protocol/policy.ts";
import type { Places } from "../places.ts";
import type { SandboxOptions } from "../sandbox.ts";
import { runBridge } from "./bridge.ts";
import { EgressProxy } from "./proxy.ts";

/** Where a sandbox sees Hubble's executable and the proxy's socket, and the port on which the bridge offers it. */
export const BRIDGE = { program: "/run/hubble/bridge", folder: "/run/hubble/egress", port: 41328 };

const namedLoopback = (policy: Policy) =>
  parseDomains(policy.sandbox.allowedDomains).filter(({ host }) =>
    !host.startsWith("*") && classOfHost(host) === "loopback"
  );

/** The names that skip the proxy. Where the user named the host's whole loopback, that name leads there instead. */
export function directHosts(policy: Policy): string[] {
  const named = namedLoopback(policy).filter(({ port }) => port === undefined).map(({ host }) => host);
  return ["localhost", "127.0.0.1", "::1", "0.0.0.0"].filter((host) => !named.includes(host));
}

export function namedLoopbackPorts(policy: Policy): number[] {
  return [...new Set(namedLoopback(policy).flatMap(({ port }) => port ?? []))];
}

export function bridgeCommand(policy: Policy): string[] {
  const program = Deno.build.standalone ? ["__bridge"] : ["run", "-A", "--no-config", `${BRIDGE.folder}/bridge.js`];
  const args = [`${BRIDGE.folder}/proxy`, BRIDGE.port, ...namedLoopbackPorts(policy)].map(String);
  // It keeps no code cache, which a command could replace.
  const env = ["DENO_DIR=/dev/null", "TMPDIR=/dev/null", "DENO_NO_UPDATE_CHECK=1"];
  return ["env", "-i", ...env, BRIDGE.program, ...program, ...args];
}

export function proxyOnSocket({ scratch }: Places, options: SandboxOptions): EgressProxy {
  // Outside the compiled executable the bridge goes as text, so that Hubble's own files need not be in the sandbox.
  Deno.writeTextFileSync(join(scratch, "egress", "bridge.js"), `(${runBridge})(...Deno.args);`);
  // Closing the listener removes the socket, so the next one finds its place free.
  return new EgressProxy(Deno.listen({ transport: "unix", path: join(scratch, "egress", "proxy") }), options);
}
