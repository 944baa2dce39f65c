import { buildCommand } from "@stricli/core";
import { launchAliases, launchFlags } from "../run_flags.ts";

// The editor names each session's folder.
const { cwd: _flag, ...flags } = launchFlags;
const { C: _alias, ...aliases } = launchAliases;

export const acpCommand = buildCommand({
  docs: { brief: "Serve an editor over the Agent Client Protocol, on standard input and output" },
  parameters: { flags, aliases },
  loader: async () => (await import("../actions/acp.ts")).acp,
});
