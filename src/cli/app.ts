// The table of commands. Each file declares its flags, and loads its body only when it runs.

import { buildApplication, buildRouteMap, run, text_en } from "@stricli/core";
import { VERSION } from "../platform/self.ts";
import { print } from "../platform/stdio.ts";
import { UserError } from "../protocol/errors.ts";
import { acpCommand } from "./commands/acp.ts";
import { auditCommand } from "./commands/audit.ts";
import { bridgeCommand } from "./commands/bridge.ts";
import { completeCommand, completionsCommand } from "./commands/completions.ts";
import { configRoutes } from "./commands/config.ts";
import { doctorCommand } from "./commands/doctor.ts";
import { evalCommand } from "./commands/eval.ts";
import { installGithubCommand } from "./commands/install_github.ts";
import { mcpRoutes } from "./commands/mcp.ts";
import { modelsCommand } from "./commands/models.ts";
import { pluginRoutes } from "./commands/plugin.ts";
import { policyRoutes } from "./commands/policy.ts";
import { providerRoutes } from "./commands/provider.ts";
import { reviewCommand } from "./commands/review.ts";
import { resumeCommand, runCommand } from "./commands/run.ts";
import { sessionsRoutes } from "./commands/sessions.ts";
import { tourCommand } from "./commands/tour.ts";
import { trustCommand } from "./commands/trust.ts";
import { undoCommand } from "./commands/undo.ts";
import { updateCommand } from "./commands/update.ts";
import { commandFirst } from "./route.ts";

const routes = {
  __run: runCommand,
  resume: resumeCommand,
  sessions: sessionsRoutes,
  undo: undoCommand,
  audit: auditCommand,
  config: configRoutes,
  provider: providerRoutes,
  models: modelsCommand,
  mcp: mcpRoutes,
  plugin: pluginRoutes,
  trust: trustCommand,
  policy: policyRoutes,
  doctor: doctorCommand,
  review: reviewCommand,
  eval: evalCommand,
  acp: acpCommand,
  tour: tourCommand,
  "install-github": installGithubCommand,
  completions: completionsCommand,
  update: updateCommand,
  __complete: completeCommand,
  __bridge: bridgeCommand,
};

export function buildApp(onError: (error: unknown) => void = () => {}) {
  const caught = (error: unknown) => (onError(error), "");
  const root = buildRouteMap({
    routes,
    defaultCommand: "__run",
    docs: {
      brief: "A coding agent for the terminal, contained by default.",
      hideRoute: { __run: true, __bridge: true, __complete: true },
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
export async function runApp(args: string[]): Promise<number> {
  const thrown: unknown[] = [];
  let complaint = "";
  const process = {
    stdout: { write: (text: string) => print(text.trimEnd()) },
    stderr: { write: (text: string) => void (complaint += text) },
    exitCode: undefined as number | undefined,
  };
  const app = buildApp((error) => thrown.push(error));
  args = commandFirst(args, Object.keys(routes));
  if (!Object.hasOwn(routes, args[0] ?? "") && /^(-h|--help)$/.test(args.at(-1) ?? "") && !args.includes("--")) {
    return (await import("./help.ts")).printHelp(app);
  }
  await run(app, args, { process });
  if (thrown.length) throw thrown[0];
  if (process.exitCode) {
    throw new UserError(await (await import("./help.ts")).explain(complaint.trim(), app, args));
  }
  return Deno.exitCode;
}
