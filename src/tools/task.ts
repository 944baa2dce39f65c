import * as v from "valibot";
import type { AgentDefinition } from "../extensions/definitions.ts";
import { didYouMean } from "../text/nearest.ts";
import { listing } from "./listing.ts";
import { defineTool, type Tool, type ToolContext, type ToolResult } from "./tool.ts";

export interface Task {
  description: string;
  prompt: string;
  agent?: AgentDefinition;
  model?: string;
  readOnly: boolean;
  isolated: boolean;
}

const args = v.object({
  description: v.string(),
  prompt: v.string(),
  agent: v.optional(v.string()),
  capability: v.optional(v.picklist(["read_only", "edit"])),
  model: v.optional(v.string()),
  isolation: v.optional(v.picklist(["worktree"])),
});

export function taskTool(
  agents: AgentDefinition[],
  run: (task: Task, context: ToolContext) => Promise<ToolResult>,
): Tool {
  const find = (name?: string) => agents.find((agent) => agent.name.toLowerCase() === name?.toLowerCase());
  const taskOf = (
    { description, prompt, agent: name, capability, model, isolation }: v.InferOutput<typeof args>,
  ): Task => {
    const agent = find(name);
    const wanted = capability ?? agent?.capability ?? (isolation ? "edit" : "read_only");
    // The model can narrow what an agent's file allows, never widen it.
    const readOnly = wanted === "read_only" || agent?.capability === "read_only";
    return { description, prompt, agent, model: agent?.model ?? model, readOnly, isolated: !!isolation && !readOnly };
  };
  return defineTool({
    name: "task",
    description: "Give a self-contained job to a sub-agent with a fresh context, and get its report. Read-only ones " +
      "(the default) run in parallel. With isolation it edits on a git branch of its own." +
      (agents.length ? ` Agents:\n${listing(agents, 2500)}` : ""),
    args,
    summary: ({ description }) => description,
    parallel: (given) => taskOf(given).readOnly || taskOf(given).isolated,
    plan(given, context) {
      if (given.agent && !find(given.agent)) {
        const hint = didYouMean(given.agent, agents.map((agent) => agent.name));
        throw new Error(`There is no agent "${given.agent}".${hint} Leave "agent" out for a general one.`);
      }
      // Each call that the sub-agent makes passes the gate by itself.
      return { effects: [], run: () => run(taskOf(given), context) };
    },
  });
}
