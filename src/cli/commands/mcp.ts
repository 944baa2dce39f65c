import { buildCommand, buildRouteMap } from "@stricli/core";
import { argument, cwdFlag, toggle } from "../flags.ts";

const actions = () => import("../actions/mcp.ts");
const aliases = { C: "cwd" } as const;
const flags = { trust: toggle("Trust this project's settings for this run"), cwd: cwdFlag };

const onServer = (action: "login" | "logout", brief: string) =>
  buildCommand({
    docs: { brief },
    parameters: { flags, aliases, positional: { kind: "tuple", parameters: [argument("name", "The server")] } },
    loader: async () => (await actions())[action],
  });

export const mcpRoutes = buildRouteMap({
  docs: { brief: "Check MCP servers, and log in to them" },
  defaultCommand: "list",
  routes: {
    list: buildCommand({
      docs: { brief: "Start each server and show what it offers" },
      parameters: { flags: { ...flags, json: toggle("Print JSON") }, aliases },
      loader: async () => (await actions()).list,
    }),
    login: onServer("login", "Log in to a server with the browser"),
    logout: onServer("logout", "Forget a server's login"),
  },
});
