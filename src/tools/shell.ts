import { join } from "node:path";
import * as v from "valibot";
import type { Shell } from "../sandbox/sandbox.ts";
import { defineTool, type Tool } from "./tool.ts";

export function shellTool(shell: Shell): Tool {
  let running: Promise<typeof import("../sandbox/run.ts")> | undefined;
  return defineTool({
    name: "shell",
    description: `Run a command in ${shell.name}. Each call starts afresh in the workspace, with no stdin. ` +
      "In the sandbox it writes only the workspace and $TMPDIR, and reaches only hosts the user allows.",
    args: v.object({
      command: v.pipe(v.string(), v.check((command) => command.trim() !== "", "it is empty")),
      timeout: v.optional(
        v.pipe(v.number(), v.check((seconds) => seconds > 0, "it must be above 0"), v.description("Seconds")),
      ),
      background: v.optional(v.pipe(v.boolean(), v.description("For servers and watchers; see job"))),
      unsandboxed: v.optional(v.pipe(v.boolean(), v.description("Only after the sandbox blocked it; asks the user"))),
    }),
    summary: ({ command }) => command,
    plan({ command, timeout, background, unsandboxed = false }, context) {
      const { sandbox, policy, settings, signal } = context;
      const isSandboxed = async () => !unsandboxed && (await sandbox.status()).backend !== "none";
      return {
        effects: [{ kind: "command", command, unsandboxed }],
        preview: async () => ({ kind: "command", command, sandboxed: await isSandboxed() }),
        async run(verdict) {
          const { runToEnd, startJob } = await (running ??= import("../sandbox/run.ts"));
          const run = {
            command,
            access: unsandboxed ? "host" : verdict.readOnly || policy.readOnly ? "read-only" : "workspace",
            floodPath: join(policy.outputDir, `${crypto.randomUUID().slice(0, 8)}.log`),
            sandbox,
            policy,
            signal,
          } as const;
          if (background) return startJob(run);
          const onText = (delta: string) => context.emit({ type: "tool_output", id: context.callId, delta });
          return runToEnd(run, timeout ?? settings.shell_timeout, onText);
        },
      };
    },
  });
}
