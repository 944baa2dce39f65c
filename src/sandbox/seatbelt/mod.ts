// The macOS sandbox: each command runs under `sandbox-exec` with a profile made from the policy. Its rules go by path,
// so they also hold for files that do not exist yet. It has no private process list or loopback: a port that the host
// opens while a job runs can be reached by commands until that job ends.

import { join } from "node:path";
import { messageOf } from "../../protocol/errors.ts";
import { directHosts, namedLoopbackPorts } from "../egress/mod.ts";
import { EgressProxy } from "../egress/proxy.ts";
import { commandEnvironment } from "../environment.ts";
import { readGitSettings, writeGitConfig } from "../git_settings.ts";
import { closedPaths, type Restrictions } from "../guard/restrictions.ts";
import { type Enclosure, GuardedBackend } from "../guard/mod.ts";
import { posixProcesses } from "../host.ts";
import { findPlaces, isInAny } from "../places.ts";
import { systemShell } from "../process_tree.ts";
import type { OpenBackend } from "../sandbox.ts";
import { javaOptions, withProxy, withToolSettings } from "../tool_settings.ts";
import { shownPaths } from "../toolchains.ts";
import { listeningPorts, profile } from "./profile.ts";

const SANDBOX_EXEC = "/usr/bin/sandbox-exec";

const SYSTEM = [
  ...["/usr", "/bin", "/sbin", "/opt", "/nix/store", "/Applications", "/System/Library", "/System/Cryptexes"],
  ...["/System/Volumes/Preboot/Cryptexes", "/private/etc", "/private/var/select"],
  ...["dyld", "timezone", "xcode_select_link"].map((name) => `/private/var/db/${name}`),
  ...["Apple", "Developer", "Frameworks", "Java", "Perl", "Python", "Ruby", "Preferences"].map((name) =>
    `/Library/${name}`
  ),
];

async function tryProfile(text: string): Promise<void> {
  const { success, stderr } = await new Deno.Command(SANDBOX_EXEC, { args: ["-p", text, "/usr/bin/true"] }).output();
  if (!success) throw new Error(`Seatbelt cannot start (${new TextDecoder().decode(stderr).trim()}).`);
}

export async function probe(): Promise<void> {
  await tryProfile("(version 1) (allow default)").catch((error) => {
    throw new Error(
      `${messageOf(error)} It does not work inside another sandbox: run Hubble from an ordinary terminal.`,
    );
  });
}

export const open: OpenBackend = async (options, shell) => {
  const { policy } = options, git = await readGitSettings(policy.workspace), places = findPlaces(policy);
  const seen = { tmp: join(places.scratch, "tmp"), cache: places.cache, config: join(places.scratch, "config") };
  const launch = commandEnvironment(options.secrets), env = withToolSettings(launch, places, seen);
  const shown = shownPaths(launch, places, git.globalHooks, SYSTEM).paths;
  const closed = closedPaths(policy, places).filter((path) => isInAny(path, shown));
  // Java reaches loopback as ::ffff:127.0.0.1, which a profile's `localhost` does not match.
  const ipv4 = javaOptions(env, "JAVA_TOOL_OPTIONS", ["java.net.preferIPv4Stack=true"]);
  const fixed = { places, shown, closed, outputDir: policy.outputDir };

  async function enclose(current: () => Restrictions): Promise<Enclosure> {
    const restrictions = current(), hostPorts: number[] = [];
    const readOnly = profile({ ...fixed, restrictions, writes: false, network: "none" });
    await tryProfile(readOnly);
    writeGitConfig(git, restrictions, places, seen.config);
    const listener = policy.sandbox.network === true ? undefined : Deno.listen({ hostname: "127.0.0.1", port: 0 });
    const proxy = listener && new EgressProxy(listener, options), network = listener ? { hostPorts } : "host";
    const readers = posixProcesses(policy.workspace, ({ command }) => ({
      argv: [SANDBOX_EXEC, "-p", readOnly, ...shell.argv(command)],
      env,
    }));
    const writers = posixProcesses(policy.workspace, ({ command }) => ({
      argv: [SANDBOX_EXEC, "-p", profile({ ...fixed, restrictions, writes: true, network }), ...shell.argv(command)],
      env: listener ? withProxy({ ...env, ...ipv4 }, listener.addr.port, directHosts(policy)) : env,
    }));
    return {
      async start(request) {
        if (request.access !== "workspace") return readers.start(request);
        // With no command alive, whatever listens is the host's.
        if (listener && !writers.isBusy()) {
          const open = [listener.addr.port, ...namedLoopbackPorts(policy)];
          const ports = listeningPorts(await systemShell("/usr/sbin/netstat -an -p tcp"));
          hostPorts.splice(0, Infinity, ...ports.filter((port) => !open.includes(port)));
        }
        const { exited, kill } = await writers.start(request);
        return { kill, exited: exited.then(({ code }) => ({ code, blocked: proxy?.takeRefusals() ?? [] })) };
      },
      isAlive: () => true,
      isSound() {
        const held = ({ hidden, frozen, watched }: Restrictions) => [...hidden, ...frozen, ...watched.keys()];
        const before = new Set(held(restrictions));
        return held(current()).every((path) => before.has(path));
      },
      isWriting: writers.isBusy,
      async [Symbol.asyncDispose]() {
        await Promise.all([readers, writers].map((processes) => processes[Symbol.asyncDispose]()));
        proxy?.[Symbol.dispose]();
      },
    };
  }

  return new GuardedBackend(options, places, git, enclose).opened();
};
