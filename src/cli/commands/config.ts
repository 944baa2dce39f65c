import { buildCommand, buildRouteMap } from "@stricli/core";
import { argument, cwdFlag, optionalArgument, toggle } from "../flags.ts";

const actions = () => import("../actions/config.ts");
const key = argument("key", "A setting, such as model or permissions.allow, or a variable, such as HUBBLE_API_KEY");
const aliases = { C: "cwd" } as const;
const scoped = {
  project: toggle("Use the project's .hubble/settings.json"),
  local: toggle("Use the project's .hubble/settings.local.json"),
  cwd: cwdFlag,
};
const shown = { json: toggle("Print JSON"), cwd: cwdFlag };

export const configRoutes = buildRouteMap({
  docs: { brief: "Read and change settings" },
  routes: {
    set: buildCommand({
      docs: { brief: "Set a value" },
      parameters: {
        flags: scoped,
        aliases,
        positional: {
          kind: "tuple",
          parameters: [key, optionalArgument("value", "By default read from standard input")],
        },
      },
      loader: async () => (await actions()).set,
    }),
    get: buildCommand({
      docs: { brief: "Show the value in force" },
      parameters: { flags: shown, aliases, positional: { kind: "tuple", parameters: [key] } },
      loader: async () => (await actions()).get,
    }),
    list: buildCommand({
      docs: { brief: "Show all values in force, and where each comes from" },
      parameters: { flags: shown, aliases },
      loader: async () => (await actions()).list,
    }),
    unset: buildCommand({
      docs: { brief: "Remove a value" },
      parameters: { flags: scoped, aliases, positional: { kind: "tuple", parameters: [key] } },
      loader: async () => (await actions()).unset,
    }),
    path: buildCommand({
      docs: { brief: "Show where the settings file is" },
      parameters: { flags: scoped, aliases },
      loader: async () => (await actions()).path,
    }),
  },
});
