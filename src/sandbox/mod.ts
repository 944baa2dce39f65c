// Chooses a back end at first use and routes each command to it, or to the host.

import { messageOf } from "../protocol/errors.ts";
import type { SandboxKind } from "../protocol/policy.ts";
import type { Backend, OpenBackend, Sandbox, SandboxOptions, SandboxStatus } from "./sandbox.ts";
import { chooseShell, CONTAINER_SHELL } from "./shells.ts";

const BACKENDS: Record<SandboxStatus["backend"], () => Promise<{ open: OpenBackend }>> = {
  bubblewrap: () => import("./bubblewrap/mod.ts"),
  seatbelt: () => import("./seatbelt/mod.ts"),
  docker: () => import("./docker/mod.ts"),
  none: () => import("./host.ts"),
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
  const hostShell = chooseShell(given.shell), waiting = stopwatch();
  const options: SandboxOptions = { ...given, checkConnection: (...to) => waiting.time(given.checkConnection(...to)) };
  const open = async (name: SandboxStatus["backend"]) => (await BACKENDS[name]()).open(options, hostShell);
  let chosen: Promise<{ status: SandboxStatus; backend?: Backend }> | undefined;
  let host: Promise<Backend> | undefined, disposed = false;

  async function choose() {
    const status = wanted(kind);
    try {
      return { status, backend: status.backend === "none" ? undefined : await open(status.backend) };
    } catch (error) {
      return { status: { backend: "none" as const, problem: messageOf(error) } };
    }
  }

  return {
    shell: kind === "docker" ? CONTAINER_SHELL : hostShell,
    jobs: [],
    waitedMs: waiting.ms,
    status: async () => (await (chosen ??= choose())).status,
    refresh: () => void chosen?.then(({ backend }) => backend?.refresh?.()),
    beforeWrite: async (path) => await (await chosen)?.backend?.beforeWrite?.(path),
    expose: async (port) => await (await chosen)?.backend?.expose?.(port) ?? port,
    async start(request) {
      if (disposed) throw new Error("The sandbox has closed. Run the command again.");
      if (request.command.includes("\0")) throw new Error("A command cannot hold a NUL character. Take it out.");
      const { status, backend } = await (chosen ??= choose());
      if (backend && request.access !== "host") return backend.start(request);
      // What was allowed on the promise of a sandbox never runs without one.
      if (strict || request.access === "read-only") {
        throw new Error(`This command may run only in a sandbox. ${status.problem ?? ""}`.trim());
      }
      await backend?.beforeWrite?.();
      return (await (host ??= open("none"))).start(request);
    },
    async [Symbol.asyncDispose]() {
      if (disposed) return;
      disposed = true;
      await Promise.all([(await chosen)?.backend, await host].map((backend) => backend?.[Symbol.asyncDispose]()));
    },
  };
}
