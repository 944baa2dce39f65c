import { buildCommand, buildRouteMap } from "@stricli/core";
import { argument, cwdFlag, toggle } from "../flags.ts";

const actions = () => import("../actions/plugin.ts");
const aliases = { C: "cwd" } as const;
const flags = { project: toggle("In this project, not for the user"), cwd: cwdFlag };

const onPlugin = (action: "enable" | "disable" | "remove", brief: string) =>
  buildCommand({
    docs: { brief },
    parameters: { flags, aliases, positional: { kind: "tuple", parameters: [argument("name", "The plugin")] } },
    loader: async () => (await actions())[action],
  });

export const pluginRoutes = buildRouteMap({
  docs: { brief: "Install and manage plugins" },
  routes: {
    install: buildCommand({
      docs: { brief: "Show what a plugin will run, and install it" },
      parameters: {
        flags: { ...flags, yes: toggle("Do not ask") },
        aliases: { ...aliases, y: "yes" },
        positional: { kind: "tuple", parameters: [argument("source", "A folder or a git URL")] },
      },
      loader: async () => (await actions()).install,
    }),
    list: buildCommand({
      docs: { brief: "List the plugins" },
      parameters: { flags: { json: toggle("Print JSON"), cwd: cwdFlag }, aliases },
      loader: async () => (await actions()).list,
    }),
    enable: onPlugin("enable", "Switch a plugin on"),
    disable: onPlugin("disable", "Switch a plugin off"),
    remove: onPlugin("remove", "Delete a plugin"),
  },
});
