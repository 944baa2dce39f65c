import { buildCommand } from "@stricli/core";
import { cwdFlag, optionalArgument, text, toggle } from "../flags.ts";

export const modelsCommand = buildCommand({
  docs: { brief: "List a provider's models" },
  parameters: {
    flags: {
      provider: text("NAME", "A provider other than the current one"),
      json: toggle("Print JSON"),
      refresh: { ...toggle(""), hidden: true },
      cwd: cwdFlag,
    },
    aliases: { C: "cwd" },
    positional: {
      kind: "tuple",
      parameters: [optionalArgument("refresh", "List them again, and time a short paid request to each")],
    },
  },
  loader: async () => (await import("../actions/models.ts")).models,
});
