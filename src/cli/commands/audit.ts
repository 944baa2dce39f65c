import { buildCommand } from "@stricli/core";
import { text, toggle } from "../flags.ts";

export const auditCommand = buildCommand({
  docs: { brief: "Show every call, its verdict and who decided" },
  parameters: {
    flags: {
      session: text("ID", "Only this session's calls"),
      json: toggle("Print a JSON array"),
      verify: toggle("Check that no entry was altered or removed"),
    },
  },
  loader: async () => (await import("../actions/audit.ts")).audit,
});
