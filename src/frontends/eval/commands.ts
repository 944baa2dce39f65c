// A task's own commands. They run on what a model wrote, so they run in the sandbox, with no network.

import { join } from "node:path";
import { loadConfig } from "../../config/load.ts";
import type { SettingsLayer } from "../../config/settings.ts";
import { UserError } from "../../protocol/errors.ts";
import { createSandbox } from "../../sandbox/mod.ts";
import { runToEnd } from "../../sandbox/run.ts";
import { policyFor } from "../../session/policy.ts";

/** What all the tasks of a run share. */
export interface Bench {
  /** A scratch folder. */
  folder: string;
  machine: SettingsLayer;
  /** Keys that no command may see. */
  secrets: string[];
  /** The limit on a model's turn. */
  seconds: number;
  signal: AbortSignal;
}

export interface Commands extends AsyncDisposable {
  run(command: string): Promise<{ text: string; isError: boolean }>;
}

/** A tight limit on the model must not fail a check whose compiler is slow. */
const COMMAND_SECONDS = 600;

/** Shared, or each Go task would compile the standard library anew. */
export const cacheOf = ({ folder }: Bench) => join(folder, "cache");

/** The sandbox starts at the first command. */
export async function openCommands(cwd: string, home: string, bench: Bench): Promise<Commands> {
  const { machine: settings, secrets, signal } = bench, seconds = Math.max(bench.seconds, COMMAND_SECONDS);
  const config = await loadConfig({ cwd, home, flags: settings, trust: "ignore" });
  const policy = { ...policyFor(config, { settings, sandbox: "strict" }, "checks"), cacheDir: cacheOf(bench) };
  const checkConnection = () => Promise.resolve("A task's commands have no network.");
  const sandbox = createSandbox({ policy, shell: config.settings.shell, secrets, checkConnection });
  return {
    async run(command) {
      const { backend, problem } = await sandbox.status();
      if (backend === "none") throw new UserError(`Evals run what a model writes, so they need a sandbox. ${problem}`);
      const floodPath = join(policy.outputDir, "output.log");
      return await runToEnd({ command, access: "workspace", floodPath, sandbox, policy, signal }, seconds, () => {});
    },
    [Symbol.asyncDispose]: () => sandbox[Symbol.asyncDispose](),
  };
}

/** Which of `needs` the sandbox lacks. A need is a program's name, or a command that must succeed. */
export async function unmetNeeds(needs: string[], bench: Bench): Promise<Set<string>> {
  const cwd = join(bench.folder, "probe");
  Deno.mkdirSync(cwd);
  await using commands = await openCommands(cwd, join(bench.folder, "state"), bench);
  await commands.run("true");
  const unmet = new Set<string>();
  await Promise.all([...new Set(needs)].map(async (need) => {
    if ((await commands.run(/^[\w.+-]+$/.test(need) ? `command -v ${need}` : need)).isError) unmet.add(need);
  }));
  return unmet;
}
