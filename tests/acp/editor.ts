// An editor: the official SDK's client, driving the built executable.

import { client, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import { modelServer } from "../support/model_server.ts";

export const choose = (kind) => ({ options }) => ({
  outcome: { outcome: "selected", optionId: options.find((option) => option.kind === kind).optionId },
});

/** Starts `hubble acp` with a model that plays `script`, or none for null. Set `answer` to answer its questions. */
export async function startEditor(box, script, { args = [], capabilities = {} } = {}) {
  const model = modelServer(script ?? []);
  const run = box.start(["acp", ...args], { env: script ? model.env : {}, stdin: null });
  const { stdin, stdout } = run.child;
  const stream = ndJsonStream(
    new WritableStream({ write: (bytes) => void stdin.write(bytes) }),
    new ReadableStream({
      start: (queue) =>
        void stdout.on("data", (text) => queue.enqueue(new TextEncoder().encode(text))).on("end", () => queue.close()),
    }),
  );
  const updates = [], questions = [];
  const { agent } = client({ name: "test" })
    .onNotification("session/update", ({ params }) => void updates.push(params.update))
    .onRequest(
      "session/request_permission",
      ({ params, signal }) => (questions.push(params), self.answer(params, signal)),
    )
    .connect(stream);
  const self = {
    ...{ agent, model, updates, questions, answer: choose("reject_once") },

    of: (kind) => updates.filter(({ sessionUpdate }) => sessionUpdate === kind),
    said: (kind = "agent_message_chunk") => self.of(kind).map(({ content }) => content.text).join(""),
    async open(more = {}) {
      const opened = await agent.request("session/new", { cwd: box.work, mcpServers: [], ...more });
      self.sessionId = opened.sessionId;
      return opened;
    },
    async prompt(...blocks) {
      const prompt = blocks.map((block) => typeof block === "string" ? { type: "text", text: block } : block);
      return (await agent.request("session/prompt", { sessionId: self.sessionId, prompt })).stopReason;
    },
    cancel: () => agent.notify("session/cancel", { sessionId: self.sessionId }),
    quit: () => (stdin.end(), run.done),
    async [Symbol.asyncDispose]() {
      await self.quit();
      model[Symbol.dispose]();
    },
  };
  await agent.request("initialize", { protocolVersion: PROTOCOL_VERSION, clientCapabilities: capabilities });
  return self;
}
