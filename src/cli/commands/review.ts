import { buildCommand } from "@stricli/core";
import { optionalArgument, toggle } from "../flags.ts";
import { launchFlags, turnFlags } from "../run_flags.ts";

// The other flags of a run would loosen a review, or mean nothing to it.
const { cwd, model, provider, baseUrl, effort, maxTurns, maxCost, deny, appendSystemPrompt } = launchFlags;

export const reviewFlags = {
  livePr: toggle("Push the branch and open the pull request"),
  ...{ cwd, model, provider, baseUrl, effort, maxTurns, maxCost, deny, appendSystemPrompt, quiet: turnFlags.quiet },
};

export const reviewCommand = buildCommand({
  docs: { brief: "Audit an untrusted repository, and commit AUDIT.md on a new branch" },
  parameters: {
    flags: reviewFlags,
    aliases: { C: "cwd", m: "model" },
    positional: { kind: "tuple", parameters: [optionalArgument("path", "The repository, or a folder in it")] },
  },
  loader: async () => (await import("../actions/review.ts")).runReview,
});
