// Commands in a container that holds the workspace and nothing else of the user's. Whoever can start one can already
// become root on the daemon's machine; the commands inside have no capabilities and no way to the daemon.

import { identityOf } from "../../platform/stand_in_register.ts";
import { messageOf } from "../../protocol/errors.ts";
import type { Policy } from "../../protocol/policy.ts";
import { BRIDGE, bridgeCommand, directHosts, proxyOnSocket } from "../egress/mod.ts";
import { UNATTENDED } from "../environment.ts";
import { readGitSettings, writeGitConfig } from "../git_settings.ts";
import type { Restrictions } from "../guard/restrictions.ts";
import { type Enclosure, GuardedBackend } from "../guard/mod.ts";
import type { StandIns } from "../guard/stand_ins.ts";
import { findPlaces } from "../places.ts";
import type { OpenBackend } from "../sandbox.ts";
import { findHostProgram } from "../shells.ts";
import { within } from "../spawn.ts";
import { withProxy, withToolSettings } from "../tool_settings.ts";
import { asUser, containerArguments, SEEN } from "./arguments.ts";
import { Container, dockerOutput } from "./container.ts";

const NO_BRIDGE = "This container has no network: Hubble's proxy needs a Linux daemon on this machine and an image " +
  'with glibc. Set "sandbox_network" to true to share the host\'s network.';

/** Which very files the mounts sit on. An editor's save changes that, though the path and even the inode may stay. */
function identities({ hidden, frozen }: Restrictions): string[] {
  return [...hidden, ...frozen].map((path) => `${identityOf(path)} ${path}`);
}

function findDocker(policy: Policy): string {
  const docker = findHostProgram("docker", policy);
  if (!docker) throw new Error('Docker is not installed. Install it, or set "shell_sandbox" to "auto".');
  return docker;
}

export async function probe(policy: Policy): Promise<void> {
  const docker = findDocker(policy), { image } = policy.sandbox;
  await dockerOutput(docker, ["info"]).catch((error) => {
    throw new Error(`Docker does not answer (${messageOf(error)}). Start it, or set "shell_sandbox" to "auto".`);
  });
  const container = await Container.start(docker, ["--network=none"], image, []).catch((error) => {
    throw new Error(`Docker cannot run ${image} (${messageOf(error)}). Check the "sandbox_image" setting.`);
  });
  await container[Symbol.asyncDispose]();
}

export const open: OpenBackend = async (options) => {
  const { policy } = options, { image, network } = policy.sandbox, docker = findDocker(policy);
  const daemon = await dockerOutput(docker, [
    "info",
    "--format={{.KernelVersion}} {{.OperatingSystem}} {{.SecurityOptions}}",
  ]);
  const user = asUser(daemon, Deno.uid(), Deno.gid());
  // Neither a Unix socket nor a mount's hold on a moved file crosses into a virtual machine.
  const isLocal = Deno.build.os === "linux" && daemon.startsWith(`${Deno.osRelease()} `) && !daemon.includes("Desktop");
  const hasBridge = network !== true && isLocal;
  const git = await readGitSettings(policy.workspace), places = findPlaces(policy, false);
  const env = withToolSettings({ ...UNATTENDED, HOME: SEEN.tmp, LANG: "C.UTF-8" }, places, SEEN);

  async function enclose(current: () => Restrictions, standIns: StandIns): Promise<Enclosure> {
    const given = current(), mounted = new Set(identities(given));
    if (isLocal) standIns.take(given.standIns);
    const restrictions = { ...given, frozen: [...given.frozen, ...standIns.placed(given.standIns)] };
    writeGitConfig({ ...git, global: [...git.global, ["safe.directory", "/workspace"]] }, given, places, SEEN.config);
    const proxy = hasBridge ? proxyOnSocket(places, options) : undefined;
    const startContainer = (writes: boolean) => {
      const bridged = writes && hasBridge, variables = bridged ? withProxy(env, BRIDGE.port, directHosts(policy)) : env;
      const args = containerArguments({
        policy,
        places,
        restrictions,
        env: variables,
        user,
        writes,
        hasBridge: bridged,
      });
      return Container.start(docker, args, image, bridged ? bridgeCommand(policy) : []);
    };
    const writer = await startContainer(true).catch((error) => {
      proxy?.[Symbol.dispose]();
      throw error;
    });
    if (network !== true && !(proxy && await within(5000, proxy.bridged))) options.warn?.(NO_BRIDGE);
    let reader: Container | undefined;
    return {
      async start(request) {
        const writes = request.access === "workspace";
        const { code, kill } = (writes ? writer : reader ??= await startContainer(false)).run(request);
        return { kill, exited: code.then((code) => ({ code, blocked: writes && proxy?.takeRefusals() || [] })) };
      },
      isAlive: () => writer.isAlive && reader?.isAlive !== false,
      isSound: () => identities(current()).every((id) => mounted.has(id)),
      isWriting: () => writer.isBusy(),
      restMs: () => writer.isRunning ? 0 : 500,
      expose: (port) =>
        network === true ? Promise.resolve(port) : proxy?.expose(port) ?? Promise.reject(new Error(NO_BRIDGE)),
      async [Symbol.asyncDispose]() {
        await Promise.all([reader, writer].map((container) => container?.[Symbol.asyncDispose]()));
        proxy?.[Symbol.dispose]();
      },
    };
  }

  return new GuardedBackend(options, places, git, enclose).opened();
};
