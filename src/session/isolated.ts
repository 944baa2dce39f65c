// Sessions in a throwaway folder, for reviews and evals. They have a state folder of their own, so the user's hooks, MCP
// servers, plugins, allow rules and extra folders never meet the code there. Only the model and a few settings carry over.

import { loadConfig } from "../config/load.ts";
import type { SettingsLayer } from "../config/settings.ts";
import { realPath } from "../platform/paths.ts";
import { onStopSignal } from "../platform/signals.ts";
import { UserError } from "../protocol/errors.ts";
import type { ModelTarget } from "../protocol/model.ts";
import { openSession, type SessionRequest } from "./open.ts";
import type { TurnResult } from "./turn.ts";
import type { FrontEnd } from "./wiring.ts";

/** The built-in tools that reach nothing beyond the workspace. */
export const LOCAL_TOOLS = "read_file write_file edit_file grep glob list_dir shell job todo_write task".split(" ");

/** The user's configuration with `flags` on top, and the part of it that says how this machine runs things. */
export async function userSetUp(flags: SettingsLayer) {
  const config = await loadConfig({ flags, trust: "ignore" });
  const { shell, shell_sandbox, sandbox_image, sandbox_memory, sandbox_cpus, model_prices } = config.settings;
  const machine: SettingsLayer = {
    ...{ shell, sandbox_image, sandbox_memory, sandbox_cpus, model_prices },
    shell_sandbox: shell_sandbox === "off" ? "auto" : shell_sandbox,
  };
  return { config, machine };
}

export interface IsolatedRequest extends Pick<SessionRequest, "launch" | "auditHome" | "cacheDir"> {
  cwd: string;
  home: string;
  target: ModelTarget;
  prompt: string;
  /** After this long the turn is interrupted. */
  seconds?: number;
  signal: AbortSignal;
}

/** Runs one turn in the sandbox with nobody to ask. By the time that it resolves, all that the model started has ended. */
export async function runIsolated(
  { prompt, seconds, signal, launch, ...request }: IsolatedRequest,
  frontEnd: Omit<FrontEnd, "approve">,
): Promise<TurnResult> {
  const settings = { ...launch.settings, fallback_model: false as const };
  await using session = await openSession(
    { ...request, ephemeral: true, launch: { ...launch, settings, sandbox: "strict" } },
    { ...frontEnd, approve: () => Promise.resolve({ answer: "refuse", unattended: true }) },
  );
  signal.throwIfAborted();
  const stop = AbortSignal.any([signal, ...seconds ? [AbortSignal.timeout(Math.ceil(seconds * 1000))] : []]);
  const cancel = () => session.cancel();
  stop.addEventListener("abort", cancel);
  return await session.send({ text: prompt }).finally(() => stop.removeEventListener("abort", cancel));
}

/** Lets `work` wind down at Ctrl+C and its like. What it then throws gets the signal's exit code. */
export async function untilStopped<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const stop = new AbortController();
  using _ = onStopSignal((exitCode) => stop.abort(new UserError("Interrupted.", exitCode)));
  try {
    return await work(stop.signal);
  } catch (error) {
    if (!stop.signal.aborted) throw error;
    const reason: UserError = stop.signal.reason;
    throw error instanceof UserError ? new UserError(error.message, reason.exitCode) : reason;
  }
}

/** A temporary folder that goes when it is disposed of, or when a second Ctrl+C ends the process. */
export function scratchFolder(prefix: string, dir?: string): { path: string } & Disposable {
  const path = realPath(Deno.makeTempDirSync({ prefix, dir }));
  const remove = () => {
    removeEventListener("unload", remove);
    try {
      Deno.removeSync(path, { recursive: true });
    } catch (error) {
      if (error instanceof Deno.errors.NotFound || Deno.build.os === "windows") return;
      // Go leaves folders that cannot be emptied as they are.
      new Deno.Command("/bin/sh", { args: ["-c", 'chmod -R u+rwx "$0"; rm -rf "$0"', path], cwd: "/" }).outputSync();
    }
  };
  addEventListener("unload", remove);
  return { path, [Symbol.dispose]: remove };
}

/** The text of a file that a model may have left, or null unless it is a small, plain file with no link on its path. */
export function readLeftFile(path: string, maxBytes: number): string | null {
  try {
    const { isFile, size } = Deno.lstatSync(path);
    if (!isFile || size > maxBytes || Deno.realPathSync(path) !== path) return null;
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(Deno.readFileSync(path));
  } catch {
    return null;
  }
}
