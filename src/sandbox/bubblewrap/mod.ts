// The Linux sandbox: two bubblewraps that share a private /tmp, one read-only with no network and one that writes the
// workspace and reaches the proxy. It is a boundary against a command. It is none against a fault in the kernel, and it
// does not limit memory, CPU or disk.

import { lstatOrNull, realPath } from "../../platform/paths.ts";

import { BRIDGE, bridgeCommand, directHosts, proxyOnSocket } from "../egress/mod.ts";
import type { EgressProxy } from "../egress/proxy.ts";
import { commandEnvironment } from "../environment.ts";
import { readGitSettings, writeGitConfig } from "../git_settings.ts";
import { closedPaths, type Restrictions } from "../guard/restrictions.ts";
import { type Enclosure, GuardedBackend } from "../guard/mod.ts";
import type { StandIns } from "../guard/stand_ins.ts";
import { findPlaces, isInAny, outermost } from "../places.ts";
import type { OpenBackend } from "../sandbox.ts";

import { within } from "../spawn.ts";
import { withProxy, withToolSettings } from "../tool_settings.ts";
import { installedInCaches, shownPaths } from "../toolchains.ts";
import { hostSockets, rootOnlySettings } from "./host_secrets.ts";
import { mountArguments, SEEN } from "./mounts.ts";
import { findPrograms } from "./probe.ts";
import { areMounted } from "./proc.ts";
import { Runner } from "./runner.ts";

/** bubblewrap takes 9,000 arguments. */
const MAX_MOUNTS = 2500;

export { probe } from "./probe.ts";

export const open: OpenBackend = async (options) => {
  const { policy } = options, sharesNetwork = policy.sandbox.network === true;
  const programs = findPrograms(policy);
  const [git, rootOnly] = await Promise.all([readGitSettings(policy.workspace), rootOnlySettings()]);
  const places = findPlaces(policy);

  const launch = commandEnvironment(options.secrets);
  const env = withToolSettings({ ...installedInCaches(places.home), ...launch }, places, SEEN);
  const shown = shownPaths(launch, places, git.globalHooks), resolver = realPath("/etc/resolv.conf");
  if (sharesNetwork && lstatOrNull(resolver) && !isInAny(resolver, shown.paths)) shown.paths.push(resolver);

  const closed = [...closedPaths(policy, places), ...rootOnly].filter((path) => isInAny(path, shown.paths));
  // Under a home in a system folder nothing shows but its toolchains, so there is nothing to mask.
  const isVisible = (path: string) =>
    isInAny(path, places.roots) ||
    shown.paths.some((shown) =>
      isInAny(path, [shown]) && !(isInAny(path, [places.home]) && isInAny(places.home, [shown]))
    );

  function withHostSecrets(restrictions: Restrictions): Restrictions {
    const more = [...closed, ...hostSockets([...places.roots, ...shown.paths])]
      .filter((path) => isVisible(path) && !places.roots.some((root) => isInAny(root, [path])) && lstatOrNull(path));
    return more.length ? { ...restrictions, hidden: outermost([...restrictions.hidden, ...more]) } : restrictions;
  }

  async function enclose(current: () => Restrictions, standIns: StandIns): Promise<Enclosure> {
    const given = current(),
      count = given.hidden.length + given.frozen.length + given.pinned.length + given.standIns.size;
    if (count > MAX_MOUNTS) {
      throw new Error(
        `The sandbox would have to mask ${count} paths, and its limit is ${MAX_MOUNTS}. Work in a smaller folder, ` +
          'write deny rules on folders, or set "allow_secret_files" if these are test keys.',
      );
    }
    const held = (restrictions: Restrictions) => ({
      ...restrictions,
      frozen: [...restrictions.frozen, ...standIns.placed(restrictions.standIns)],
    });
    const startRunner = (writes: boolean) => {
      const hasBridge = writes && !sharesNetwork, restrictions = withHostSecrets(held(current()));
      writeGitConfig(git, current(), places, SEEN.config);
      const variables = hasBridge ? withProxy(env, BRIDGE.port, directHosts(policy)) : env;
      const args = [
        ...(writes && sharesNetwork ? ["--share-net"] : []),
        ...Object.entries(variables).flatMap((variable) => ["--setenv", ...variable]),
        ...mountArguments({ places, shown, restrictions, outputDir: policy.outputDir, writes, hasBridge }),
        ...["--chdir", policy.workspace],
      ];
      const folder = Deno.makeTempDirSync({ dir: places.scratch });
      const helper = hasBridge ? bridgeCommand(policy) : [];
      return Runner.start({ ...programs, args, helper, folder, countsProcesses: writes });
    };
    const reader = await startRunner(false);
    let writer: Runner | undefined, proxy: EgressProxy | undefined;

    async function startWriter(): Promise<Runner> {
      proxy ??= sharesNetwork ? undefined : proxyOnSocket(places, options);
      standIns.take(current().standIns);
      writer = await startRunner(true);
      if (proxy && !await within(20_000, proxy.bridged)) {
        await writer[Symbol.asyncDispose]();
        throw new Error("The sandbox's proxy bridge did not start. Run the command again.");
      }
      return writer;
    }

    return {
      async start(request) {
        const writes = request.access === "workspace";
        const { code, kill } = await (writes ? writer ?? await startWriter() : reader).run(request);
        return { kill, exited: code.then((code) => ({ code, blocked: writes && proxy?.takeRefusals() || [] })) };
      },
      isAlive: () => reader.isAlive && (!writer || (writer.isAlive && !writer.hasLostHelper)),
      isSound() {
        const { hidden, frozen } = withHostSecrets(held(current()));
        return areMounted(reader.pid, hidden) && (!writer || areMounted(writer.pid, [...hidden, ...frozen]));
      },
      isWriting: () => writer?.isBusy() ?? false,
      async expose(port) {
        if (!writer) await startWriter();
        return proxy?.expose(port) ?? port;
      },
      async [Symbol.asyncDispose]() {
        await Promise.all([reader, writer].map((runner) => runner?.[Symbol.asyncDispose]()));
        proxy?.[Symbol.dispose]();
      },
    };
  }

  return new GuardedBackend(options, places, git, enclose).opened();
};
