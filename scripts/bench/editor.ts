// Hubble under an editor: one process, one session and many turns, over the Agent Client Protocol.

import { client, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import assert from "node:assert/strict";
import { type Desk, PATIENCE_MS } from "./desk.ts";
import { ANSWER, Model, playing, type Step } from "./model.ts";
import { endLeftovers } from "./processes.ts";
import { elapsed } from "./rounds.ts";

export interface Editor extends AsyncDisposable {
  /** From the start of the process to an open session. */
  openMs: number;
  /** One turn in which the model takes these steps. `text` is what the editor was sent of its words. */
  turn(steps: Step[]): Promise<{ wallMs: number; steps: number[]; text: string }>;
}

export async function openEditor(desk: Desk): Promise<Editor> {
  let script = playing([]), first = 0, text = "";
  const model = new Model((request, index) => script(request, index - first));
  const options = { ...desk.options(model), args: ["acp"], signal: AbortSignal.timeout(PATIENCE_MS) };
  const began = performance.now();
  const child = new Deno.Command(desk.agent.bin, { ...options, stdin: "piped", stdout: "piped" }).spawn();
  const { agent } = client({ name: "bench" }).onNotification("session/update", ({ params: { update } }) => {
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") text += update.content.text;
  }).connect(ndJsonStream(child.stdin, child.stdout));
  await agent.request("initialize", { protocolVersion: PROTOCOL_VERSION });
  const { sessionId } = await agent.request("session/new", { cwd: desk.work, mcpServers: [] });
  const openMs = performance.now() - began;
  await agent.request("session/set_mode", { sessionId, modeId: "yolo" });

  return {
    openMs,
    async turn(steps) {
      [script, first, text] = [playing(steps), model.arrivals.length, ""];
      const wallMs = await elapsed(() =>
        agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text: "Carry on." }] })
      );
      model.check();
      assert.ok(text.endsWith(ANSWER), `The editor got no answer, but: ${text.slice(-500)}`);
      return { wallMs, steps: model.steps.slice(first), text };
    },
    async [Symbol.asyncDispose]() {
      child.kill();
      await child.status;
      endLeftovers();
      await model[Symbol.asyncDispose]();
    },
  };
}
