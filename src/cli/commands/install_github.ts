import { buildCommand } from "@stricli/core";
import { cwdFlag, text, toggle } from "../flags.ts";

export const installGithubCommand = buildCommand({
  docs: { brief: "Write a workflow that has Hubble review pull requests and answer @hubble" },
  parameters: {
    flags: {
      from: text("OWNER/REPO[#REF]", "Have the workflow build Hubble from this repository"),
      force: toggle("Replace a workflow that differs"),
      cwd: cwdFlag,
    },
    aliases: { C: "cwd" },
  },
  loader: async () => (await import("../actions/install_github.ts")).installGithub,
});
