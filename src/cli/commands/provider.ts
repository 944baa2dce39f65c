import { buildCommand, buildRouteMap } from "@stricli/core";
import { choice } from "../../config/settings.ts";
import { WIRE_FORMATS } from "../../protocol/model.ts";
import { argument, cwdFlag, oneOf, optionalArgument, text, toggle } from "../flags.ts";

const actions = () => import("../actions/provider.ts");

export const providerRoutes = buildRouteMap({
  docs: { brief: "Add and manage providers of models" },
  defaultCommand: "list",
  routes: {
    add: buildCommand({
      docs: { brief: "Check a provider and save it. The key is asked for, or read from standard input" },
      parameters: {
        flags: {
          baseUrl: text("URL", "Its address, if it is not a preset"),
          format: oneOf(WIRE_FORMATS, "The API that it speaks; chat by default", choice(WIRE_FORMATS)),
          model: text("NAME", "The model to use"),
          noCheck: toggle("Save it without listing its models"),
        },
        aliases: { m: "model" },
        positional: {
          kind: "tuple",
          parameters: [
            optionalArgument("name", "A preset, or a name of your own"),
            optionalArgument("url", "The same as --base-url"),
          ],
        },
      },
      loader: async () => (await actions()).add,
    }),
    list: buildCommand({
      docs: { brief: "List the providers that are set up" },
      parameters: { flags: { json: toggle("Print JSON"), cwd: cwdFlag }, aliases: { C: "cwd" } },
      loader: async () => (await actions()).list,
    }),
    remove: buildCommand({
      docs: { brief: "Forget a provider and its key" },
      parameters: { positional: { kind: "tuple", parameters: [argument("name", "The provider")] } },
      loader: async () => (await actions()).remove,
    }),
    secure: buildCommand({
      docs: { brief: "Move keys from files into the credential store" },
      parameters: {},
      loader: async () => (await actions()).secure,
    }),
  },
});
