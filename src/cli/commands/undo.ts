import { buildCommand } from "@stricli/core";
import { cwdFlag, optionalArgument, toggle } from "../flags.ts";

export const undoCommand = buildCommand({
  docs: { brief: "Revert the last turn's file changes" },
  parameters: {
    flags: { redo: toggle("Take back the last undo"), cwd: cwdFlag },
    aliases: { C: "cwd" },
    positional: { kind: "tuple", parameters: [optionalArgument("id", "The session; by default this folder's latest")] },
  },
  loader: async () => (await import("../actions/undo.ts")).undo,
});
