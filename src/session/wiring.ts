// The one place where a session's parts are put together. Every front end comes through here.

import type { Config } from "../config/config.ts";
import type { McpServerSettings } from "../config/settings.ts";
import { type Catalogue, loadCatalogue } from "../extensions/catalogue.ts";
import type { HookRunner } from "../extensions/hooks.ts";
import type { Mcp } from "../extensions/mcp/mod.ts";
import { readMemory } from "../extensions/memory.ts";
import { describeGit } from "../git/state.ts";
import type { Approver, SessionEvent } from "../protocol/events.ts";
import type { ModelTarget } from "../protocol/model.ts";
import type { Policy } from "../protocol/policy.ts";
import { appendAudit } from "../store/audit.ts";
import type { Database } from "../store/database.ts";
import { readRequests } from "../store/entries.ts";
import { builtinTools } from "../tools/mod.ts";
import { toolFilter } from "../tools/select.ts";
import { taskTool } from "../tools/task.ts";
import type { Tool } from "../tools/tool.ts";
import { Agent } from "./agent.ts";
import { Confinement } from "./confinement.ts";
import type { CoreWorker } from "./core_worker.ts";
import { Grants } from "./grants.ts";
import type { Meter } from "./meter.ts";
import type { SessionRecord } from "./record.ts";
import type { Secrets } from "./secrets.ts";
import { serial } from "./serial.ts";
import type { Denial, Place, Services } from "./services.ts";
import { PERSONA_PROMPTS, systemPrompt } from "./system_prompt.ts";
import { Transcript } from "./transcript.ts";

/** What a front end gives a session. */
export interface FrontEnd {
  approve: Approver;
  onEvent(event: SessionEvent): void;
  /** Servers beyond those in the settings, such as an editor's. */
  mcpServers?: Record<string, McpServerSettings>;
  /** Stand-ins for the git tools. */
  gitTools?: Tool[];
}

export interface Foundation {
  config: Config;
  policy: Policy;
  secrets: Secrets;
  meter: Meter;
  record: SessionRecord;
  /** Holds the audit log, which is kept even where the session is not. */
  auditDb: Database;
  core: CoreWorker;
}

/** What changes from turn to turn, and both the session and its services need. */
export interface Live {
  turn: number | null;
  denials: Denial[];
  /** The user's `/fallback` choice. False turns fallback off. */
  fallback?: string | false;
  /** Called between steps for what the user has typed meanwhile. */
  steering: NonNullable<ConstructorParameters<typeof Agent>[0]["steering"]>;
}

export interface Wired {
  services: Services;
  live: Live;
  record: SessionRecord;
  place: Confinement;
  grants: Grants;
  agent: Agent;
  catalogue: Catalogue;
  mcp: Promise<Mcp> | null;
  /** Every built-in tool, for what the user asks for directly. */
  builtin(): Promise<Tool[]>;
  /** The tools that the model is offered. */
  offered(signal: AbortSignal): Promise<Tool[]>;
  /** The system prompt that a new conversation would start with. */
  system(): Promise<string>;
}

export async function wire(foundation: Foundation, frontEnd: FrontEnd): Promise<Wired> {
  const { config, secrets, meter, record, auditDb } = foundation;
  const { state } = record;
  const warn = (message: string) =>
    frontEnd.onEvent({ type: "notice", level: "warning", message: secrets.redact(message) });
  const withProject = state.launch.trust !== "ignore";
  const catalogue = await loadCatalogue(config, withProject, warn);
  const transcript = new Transcript(record.db, secrets, record.id, record.id, () => state.turn);
  const live: Live = { turn: null, denials: [], steering: () => Promise.resolve([]) };

  const admit = async (target: ModelTarget) => {
    secrets.add(target.apiKey);
    await meter.admit(target);
  };
  const services: Services = {
    config,
    secrets,
    meter,
    admit,
    hook: await hooksOf(catalogue, record.id, config.workspace, warn),
    approve: frontEnd.approve,
    inTurn: serial(),
    turn: () => live.turn,
    grant: (rules, scope) => grants.add(rules, scope),
    emit(event) {
      if (event.type === "todos") {
        state.todos = event.todos;
        record.save();
      }
      frontEnd.onEvent(event);
    },
    audit(entry) {
      appendAudit(auditDb, record.id, secrets.json({ time: new Date().toISOString(), ...entry }));
      const { tool, summary, reason, verdict, by } = entry;
      if (verdict === "deny" && by !== "invalid") {
        live.denials.push(JSON.parse(secrets.json({ tool, summary, reason })));
      }
    },
    async classify(call, signal) {
      const requests = readRequests(record.db, record.id).map(({ text }) => text);
      return (await import("./classifier.ts")).classify({
        ...{ config, requests, call, main: agent.target },
        count: async (target, usage) => transcript.count(usage, await meter.add(target, usage)),
      }, signal);
    },
    async fallback(tried) {
      const { fallbackFor } = await import("../models/fallback.ts");
      const next = await fallbackFor(config, tried.at(-1)!, tried, live.fallback);
      return next && await admit(next).then(() => next, (error: Error) => (warn(error.message), null));
    },
  };
  const place = new Confinement(foundation.policy, services, record.id);
  const grants = new Grants(config, place, warn);

  const systemFor = async ({ policy, sandbox }: Place, instructions: (string | undefined)[]) => {
    const { workspace } = policy;
    const [git, memory] = await Promise.all([
      describeGit(workspace),
      readMemory(config.home, withProject ? workspace : null, warn),
    ]);
    return secrets.redact(systemPrompt({ policy, shell: sandbox.shell.name, git, memory, instructions }));
  };
  const system = () => systemFor(place, [PERSONA_PROMPTS[config.settings.persona], state.launch.appendSystemPrompt]);

  const servers = { ...catalogue.mcpServers, ...frontEnd.mcpServers };
  const mcp = Object.keys(servers).length === 0
    ? null
    : import("../extensions/mcp/mod.ts").then(({ openMcp }) =>
      openMcp({
        ...{ servers, home: config.home, cwd: config.workspace, warn },
        addSecret: (value) => secrets.add(value),
        onChange: () => services.emit({ type: "status" }),
      })
    );

  const oneAtATime = serial();
  const task = taskTool(catalogue.agents, async (task, { signal }) => {
    const parent = { services, place, record, target: agent.target, offered, system: systemFor, oneAtATime };
    return (await import("./subagent.ts")).runTask(task, parent, signal);
  });
  const builtin = () => builtinTools(config, place.sandbox.shell, catalogue.skills);
  const isChosen = await toolFilter(state.launch.tools, "--tools");
  const offered = async (signal: AbortSignal, isWanted = (_: Tool) => true) => {
    const servers = await mcp;
    // The git tools are offered only where they are asked for by name.
    const git = state.launch.tools ? frontEnd.gitTools ?? [] : [];
    const tools = [...await builtin(), task, ...git, ...await servers?.tools(signal) ?? []].filter(isChosen).filter(
      isWanted,
    );
    return servers?.fit(tools) ?? tools;
  };

  const agent: Agent = new Agent({
    services,
    place,
    transcript,
    system,
    standing: () => ({
      mode: place.policy.mode,
      persona: config.settings.persona,
      appended: state.launch.appendSystemPrompt,
    }),
    steering: () => live.steering(),
    facts() {
      const files = [...place.changes?.files ?? []].slice(-100);
      const todos = state.todos.map(({ content, status }) => `\n- [${status}] ${content}`).join("");
      return [files.length && `Files changed: ${files.join(", ")}`, todos && `To do:${todos}`].filter(Boolean).join(
        "\n",
      );
    },
  }, foundation.core);
  return { services, live, record, place, grants, agent, catalogue, mcp, builtin, offered, system };
}

async function hooksOf({ hooks }: Catalogue, sessionId: string, cwd: string, warn: (text: string) => void) {
  const none: HookRunner = () => Promise.resolve({ context: [] });
  if (Object.keys(hooks).length === 0) return none;
  return (await import("../extensions/hooks.ts")).hookRunner(hooks, { sessionId, cwd, warn });
}
