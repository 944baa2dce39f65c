// The table of commands. Each file declares its flags, and loads its body only when it runs.

import {
  buildApplication,
  buildRouteMap,
  type Command,
  type CommandContext,
  type RouteMap,
  run,
  text_en,
} from "@stricli/core";
import { VERSION } from "../platform/self.ts";
import { print } from "../platform/stdio.ts";
import { UserError } from "../protocol/errors.ts";
import { resumeCommand, runCommand } from "./commands/run.ts";
import { commandFirst } from "./route.ts";

type Target = Command<CommandContext> | RouteMap<CommandContext>;

/** A name that starts with `__` is left out of help and completion. */
const COMMANDS: Record<string, () => Target | Promise<Target>> = {
  __run: () => runCommand,
  resume: () => resumeCommand,
  sessions: async () => (await import("./commands/sessions.ts")).sessionsRoutes,
  undo: async () => (await import("./commands/undo.ts")).undoCommand,
  audit: async () => (await import("./commands/audit.ts")).auditCommand,
  config: async () => (await import("./commands/config.ts")).configRoutes,
  provider: async () => (await import("./commands/provider.ts")).providerRoutes,
  models: async () => (await import("./commands/models.ts")).modelsCommand,
  mcp: async () => (await import("./commands/mcp.ts")).mcpRoutes,
  plugin: async () => (await import("./commands/plugin.ts")).pluginRoutes,
  trust: async () => (await import("./commands/trust.ts")).trustCommand,
  policy: async () => (await import("./commands/policy.ts")).policyRoutes,
  doctor: async () => (await import("./commands/doctor.ts")).doctorCommand,
  review: async () => (await import("./commands/review.ts")).reviewCommand,
  eval: async () => (await import("./commands/eval.ts")).evalCommand,
  acp: async () => (await import("./commands/acp.ts")).acpCommand,
  tour: async () => (await import("./commands/tour.ts")).tourCommand,
  "install-github": async () => (await import("./commands/install_github.ts")).installGithubCommand,
  completions: async () => (await import("./commands/completions.ts")).completionsCommand,
  update: async () => (await import("./commands/update.ts")).updateCommand,
  __complete: async () => (await import("./commands/completions.ts")).completeCommand,
  __bridge: async () => (await import("./commands/bridge.ts")).bridgeCommand,
};
const NAMES = Object.keys(COMMANDS);

/** A run builds only the command that it needs, since building them all costs a start 5 ms. */
export async function buildApp(names = NAMES, onError: (error: unknown) => void = () => {}) {
  const caught = (error: unknown) => (onError(error), "");
  const root = buildRouteMap<string>({
    routes: Object.fromEntries(await Promise.all(names.map(async (name) => [name, await COMMANDS[name]!()]))),
    defaultCommand: names[0],
    docs: {
      brief: "A coding agent for the terminal, contained by default.",
      hideRoute: Object.fromEntries(names.map((name) => [name, name.startsWith("__")])),
    },
  });
  return buildApplication(root, {
    name: "hubble",
    versionInfo: { currentVersion: VERSION },
    scanner: { caseStyle: "allow-kebab-for-camel", allowArgumentEscapeSequence: true },
    documentation: { caseStyle: "convert-camel-to-kebab", onlyRequiredInUsageLine: true, disableAnsiColor: true },
    localization: {
      text: { ...text_en, exceptionWhileRunningCommand: caught, exceptionWhileLoadingCommandFunction: caught },
    },
  });
}

/** Resolves to the exit code, which a command sets through `Deno.exitCode`, or throws what went wrong. */
export async function runApp(typed: string[]): Promise<number> {
  const args = commandFirst(typed, NAMES);
  const named = NAMES.filter((name) => name === args[0]);
  if (named.length === 0 && /^(-h|--help)$/.test(args.at(-1) ?? "") && !args.includes("--")) {
    return (await import("./help.ts")).printHelp(await buildApp());
  }
  const thrown: unknown[] = [];
  let complaint = "";
  const process = {
    stdout: { write: (text: string) => print(text.trimEnd()) },
    stderr: { write: (text: string) => void (complaint += text) },
    exitCode: undefined as number | undefined,
  };
  const app = await buildApp(["__run", ...named], (error) => thrown.push(error));
  await run(app, args, { process });
  if (thrown.length) throw thrown[0];
  if (process.exitCode) throw new UserError(await (await import("./help.ts")).explain(complaint.trim(), app, args));
  return Deno.exitCode;
}
