import { buildCommand, buildRouteMap } from "@stricli/core";
import { argument, cwdFlag, toggle } from "../flags.ts";

const actions = () => import("../actions/policy.ts");
const parameters = {
  flags: { project: toggle("In this project's AGENTS.md, not the user's"), cwd: cwdFlag },
  aliases: { C: "cwd" },
} as const;

export const policyRoutes = buildRouteMap({
  docs: { brief: "Keep a block of standing instructions in AGENTS.md" },
  routes: {
    install: buildCommand({
      docs: { brief: "Put a file's text in the block, replacing what was there" },
      parameters: {
        ...parameters,
        positional: { kind: "tuple", parameters: [argument("file", "The policy, as text")] },
      },
      loader: async () => (await actions()).install,
    }),
    status: buildCommand({
      docs: { brief: "Show the installed policy" },
      parameters,
      loader: async () => (await actions()).status,
    }),
    uninstall: buildCommand({
      docs: { brief: "Remove the block" },
      parameters,
      loader: async () => (await actions()).uninstall,
    }),
  },
});
