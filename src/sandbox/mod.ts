// Chooses a back end at first use and routes each command to it, or to the host.

import { messageOf } from "../protocol/errors.ts";
import type { Policy, SandboxKind } from "../protocol/policy.ts";
import type { Backend, OpenBackend, Sandbox, SandboxOptions, SandboxStatus } from "./sandbox.ts";
import { chooseShell, CONTAINER_SHELL, findHostProgram } from "./shells.ts";

interface BackendModule {
  open: OpenBackend;
  /** Throws, naming the remedy, if this machine cannot run the back end in any folder. */
  probe(policy: Policy): Promise<void>;
}

const BACKENDS: Record<Exclude<SandboxStatus["backend"], "none">, () => Promise<BackendModule>> = {
  bubblewrap: () => import("./bubblewrap/mod.ts"),
  seatbelt: () => import("./seatbelt/mod.ts"),
  docker: () => import("./docker/mod.ts"),
};

const NATIVE: Partial<Record<typeof Deno.build.os, SandboxStatus["backend"]>> = {
  linux: "bubblewrap",
  darwin: "seatbelt",
};

function wanted(kind: SandboxKind): SandboxStatus {
  if (kind === "off" || kind === "docker") return { backend: kind === "off" ? "none" : kind };
  const backend = NATIVE[Deno.build.os];
  if (backend) return { backend };
  return { backend: "none", problem: 'This system has no native sandbox. Set "shell_sandbox" to "docker" to get one.' };
}

/** Adds up the time during which at least one of the promises given to it is pending. */
function stopwatch() {
  let pending = 0, since = 0, total = 0;
  return {
    ms: () => total + (pending ? performance.now() - since : 0),
    time<T>(promise: Promise<T>): Promise<T> {
      if (pending++ === 0) since = performance.now();
      return promise.finally(() => --pending === 0 && (total += performance.now() - since));
    },
  };
}

export function createSandbox(given: SandboxOptions): Sandbox {
  const { kind, strict } = given.policy.sandbox;
  const hostShell = chooseShell(given.shell, (name) => findHostProgram(name, given.policy)), waiting = stopwatch();
  const options: SandboxOptions = { ...given, checkConnection: (...to) => waiting.time(given.checkConnection(...to)) };
  let status: Promise<SandboxStatus> | undefined, module: BackendModule | undefined;
  let inside: Promise<Backend> | undefined, host: Promise<Backend> | undefined, disposed = false;

  /** A failure is not kept: the user may have put the workspace right by the next command. */
  const open = ({ open }: BackendModule) =>
    inside ??= Promise.resolve(open(options, hostShell)).catch((error) => {
      inside = undefined;
      throw new Error(`The sandbox cannot start in this workspace: ${messageOf(error)}`);
    });
  const opened = () => inside?.catch(() => undefined);

  /** Only the machine can leave commands without a sandbox. What is in a workspace can only make them fail. */
  async function choose(): Promise<SandboxStatus> {
    const choice = wanted(kind);
    if (choice.backend === "none") return choice;
    const candidate = await BACKENDS[choice.backend]();
    try {
      await open(candidate).catch(() => candidate.probe(options.policy));
      module = candidate;
      return choice;
    } catch (error) {
      return { backend: "none", problem: messageOf(error) };
    }
  }

  return {
    shell: kind === "docker" ? CONTAINER_SHELL : hostShell,
    jobs: [],
    waitedMs: waiting.ms,
    status: () => status ??= choose(),
    refresh: () => void opened()?.then((backend) => backend?.refresh?.()),
    beforeWrite: async (path) => await (await opened())?.beforeWrite?.(path),
    expose: async (port) => await (await opened())?.expose?.(port) ?? port,
    async start(request) {
      if (request.command.includes("\0")) throw new Error("A command cannot hold a NUL character. Take it out.");
      const { problem = "" } = disposed ? {} : await (status ??= choose());
      if (disposed) throw new Error("The sandbox has closed. Run the command again.");
      if (module && request.access !== "host") return (await open(module)).start(request);
      // What was allowed on the promise of a sandbox never runs without one.
      if (strict || request.access === "read-only") {
        throw new Error(`This may run only in a sandbox. ${problem}`.trim());
      }
      await (await opened())?.beforeWrite?.();
      return (await (host ??= import("./host.ts").then(({ open }) => open(options, hostShell)))).start(request);
    },
    async [Symbol.asyncDispose]() {
      if (disposed) return;
      disposed = true;
      await status;
      await Promise.all([await opened(), await host].map((backend) => backend?.[Symbol.asyncDispose]()));
    },
  };
}
