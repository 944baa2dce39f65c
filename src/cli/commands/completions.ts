import { buildCommand } from "@stricli/core";
import { choice } from "../../config/settings.ts";
import { argument, oneOf } from "../flags.ts";

const SHELLS = ["bash", "zsh", "fish", "powershell"] as const;
export type Shell = typeof SHELLS[number];

const { parse, proposeCompletions } = oneOf(SHELLS, "", choice(SHELLS, { pwsh: "powershell" }));

export const completionsCommand = buildCommand<Record<never, never>, [Shell]>({
  docs: { brief: "Print the script that makes Tab complete Hubble's commands and flags" },
  parameters: {
    positional: { kind: "tuple", parameters: [{ ...argument("shell", SHELLS.join(", ")), parse, proposeCompletions }] },
  },
  loader: async () => (await import("../actions/completions.ts")).printScript,
});

export const completeCommand = buildCommand<Record<never, never>, string[]>({
  docs: { brief: "List what may follow some words (internal)" },
  parameters: { positional: { kind: "array", minimum: 1, parameter: argument("word", "A word of the line") } },
  loader: async () => (await import("../actions/completions.ts")).complete,
});
