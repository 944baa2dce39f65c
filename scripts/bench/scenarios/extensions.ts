// What MCP servers, skills and sub-agents add.

import assert from "node:assert/strict";
import { join } from "node:path";
import type { Bench, Scenario } from "../bench.ts";
import type { Desk } from "../desk.ts";
import { ANSWER } from "../model.ts";
import { memoryMb } from "../processes.ts";
import { elapsed, median, times } from "../rounds.ts";
import { stepMs } from "../tasks.ts";
import { write } from "../workspaces.ts";

const CALLS = 100, SUB_AGENTS = 8;

const SERVER = ["run", "--no-config", join(import.meta.dirname!, "../mcp_server.ts")];

const withServer = (desk: Desk, tools: number) =>
  desk.settings({ mcp_servers: { records: { command: [Deno.execPath(), ...SERVER, `${tools}`] } } });

async function firstRequestBytes(bench: Bench, tools: number, skills: number): Promise<number> {
  const desk = withServer(bench.desk(), tools);
  for (let index = 0; index < skills; index++) {
    const description = `Use when the user asks for a report of kind ${index}: how to gather its data and lay it out.`;
    const text = `---\nname: report-${index}\ndescription: ${description}\n---\n${
      "Gather, check, write.\n".repeat(50)
    }`;
    write(join(desk.state, "skills", `report-${index}`, "SKILL.md"), text);
  }
  let size = 0;
  await desk.play([], {
    watch({ bytes, tools, system }) {
      for (const name of ["records", "report-0"]) assert.ok(JSON.stringify([tools, system]).includes(name), name);
      size = bytes;
    },
  });
  return size;
}

async function directCallMs(): Promise<number> {
  const args = [...SERVER, "1"];
  await using server = new Deno.Command(Deno.execPath(), { args, stdin: "piped", stdout: "piped" }).spawn();
  const requests = server.stdin.getWriter(), replies = server.stdout.getReader(), calls = [];
  const request = new TextEncoder().encode(`${JSON.stringify({ id: 1, method: "tools/call" })}\n`);
  while (calls.length < CALLS) calls.push(await elapsed(() => Promise.all([requests.write(request), replies.read()])));
  return median(calls);
}

/** The model keeps every sub-agent waiting until all have asked, and memory is read at that moment. */
async function subAgentMb(desk: Desk): Promise<number> {
  const calls = times(SUB_AGENTS, (i) => ({ name: "task", args: { description: `Part ${i}`, prompt: `Study ${i}.` } }));
  const allAsked = Promise.withResolvers<number>();
  let alone = 0;
  await desk.run(async ({ result }, index) => {
    if (index === 0) return (alone = memoryMb(), { calls });
    if (index === SUB_AGENTS) allAsked.resolve(memoryMb());
    await allAsked.promise;
    if (index > SUB_AGENTS) assert.match(result, /Studied/);
    return { text: index > SUB_AGENTS ? ANSWER : "Studied." };
  });
  return (await allAsked.promise - alone) / SUB_AGENTS;
}

export const extensions: Scenario = async function* (bench) {
  for (const [tools, skills] of [[20, 10], [200, 100]] as const) {
    const measure = `First request with ${tools} MCP tools and ${skills} skills`;
    yield { measure, unit: "bytes", hubble: await firstRequestBytes(bench, tools, skills), target: { limit: 20_000 } };
  }

  const desk = withServer(bench.desk(), 1);
  const lookups = times(CALLS, (index) => ({
    calls: [{ name: "mcp__records__lookup_0", args: { key: `k${index}` } }],
    expect: `record k${index}`,
  }));
  const todos = times(CALLS, (index) => ({
    calls: [{ name: "todo_write", args: { todos: [{ content: `Item ${index}`, status: "pending" }] } }],
    expect: "",
  }));
  const ms = (await bench.rounds(3, {
    step: async () => stepMs(await desk.play(lookups)),
    empty: async () => stepMs(await desk.play(todos)),
    direct: directCallMs,
  })).medians();
  yield {
    measure: "A whole MCP step, less the server's time",
    unit: "ms",
    hubble: ms.step - ms.direct,
    asides: { "a step that only sets a to-do": ms.empty },
    target: { limit: 3 },
  };

  const memory = (await bench.race(3, subAgentMb, [bench.desk()])).compared();
  yield { measure: `Memory for each of ${SUB_AGENTS} sub-agents`, unit: "MB", ...memory, target: { limit: 25 } };
};
