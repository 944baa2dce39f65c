// Which tools a session has: the built-in ones, `task`, the git tools and its MCP servers', narrowed by `--tools`.

import type { McpServerSettings } from "../config/settings.ts";
import type { Catalogue } from "../extensions/catalogue.ts";
import type { Mcp } from "../extensions/mcp/mod.ts";
import { builtinTools } from "../tools/mod.ts";
import { toolFilter } from "../tools/select.ts";
import type { Tool } from "../tools/tool.ts";
import type { Place, Services } from "./services.ts";

export interface Toolbox {
  /** Null where no server is configured. It loads in the background. */
  mcp: Promise<Mcp> | null;
  /** Every built-in tool, for what the user asks for directly. */
  builtin(): Promise<Tool[]>;
  /** The tools that the model is offered, or those of them that pass a test. */
  offered(signal: AbortSignal, isWanted?: (tool: Tool) => boolean): Promise<Tool[]>;
}

/** What a front end may add. */
export interface ExtraTools {
  /** Servers beyond those in the settings, such as an editor's. */
  mcpServers?: Record<string, McpServerSettings>;
  /** Stand-ins for the git tools. */
  gitTools?: Tool[];
}

interface Parts {
  services: Services;
  place: Place;
  catalogue: Catalogue;
  task: Tool;
  /** From `--tools`. */
  names?: string[];
}

export async function openToolbox(
  { services, place, catalogue, task, names }: Parts,
  extra: ExtraTools,
): Promise<Toolbox> {
  const isChosen = await toolFilter(names, "--tools");
  const servers = { ...catalogue.mcpServers, ...extra.mcpServers };
  const mcp = Object.keys(servers).length ? startServers(servers, services) : null;
  const builtin = () => builtinTools(services.config, place.sandbox.shell, catalogue.skills);
  // The git tools are offered only where they are asked for by name.
  const git = names ? extra.gitTools ?? (await import("../tools/git_tools.ts")).gitTools : [];
  return {
    mcp,
    builtin,
    async offered(signal, isWanted = () => true) {
      const running = await mcp;
      const all = [...await builtin(), task, ...git, ...await running?.tools(signal) ?? []];
      const tools = all.filter((tool) => isChosen(tool) && isWanted(tool));
      return running?.fit(tools) ?? tools;
    },
  };
}

async function startServers(servers: Record<string, McpServerSettings>, services: Services): Promise<Mcp> {
  const { config, secrets, warn, emit } = services;
  return (await import("../extensions/mcp/mod.ts")).openMcp({
    servers,
    home: config.home,
    cwd: config.workspace,
    warn,
    addSecret: (value) => secrets.add(value),
    onChange: () => emit({ type: "status" }),
  });
}
