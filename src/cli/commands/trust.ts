import { buildCommand } from "@stricli/core";
import { cwdFlag, toggle } from "../flags.ts";

export const trustCommand = buildCommand({
  docs: { brief: "Show what this project's settings would switch on, and trust them" },
  parameters: { flags: { revoke: toggle("Take trust back"), cwd: cwdFlag }, aliases: { C: "cwd" } },
  loader: async () => (await import("../actions/trust.ts")).trust,
});
