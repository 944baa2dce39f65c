import { buildCommand } from "@stricli/core";
import { toggle } from "../flags.ts";

export const updateCommand = buildCommand({
  docs: { brief: "Replace this Hubble with the latest release" },
  parameters: { flags: { check: toggle("Only say whether there is a newer one") } },
  loader: async () => (await import("../actions/update.ts")).update,
});
