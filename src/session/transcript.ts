import type { AssistantMessage, Context, Entry, Message, ToolCall, Usage } from "../protocol/transcript.ts";
import type { Database } from "../store/database.ts";
import { appendEntry, readContext } from "../store/entries.ts";
import { addUsage } from "../store/sessions.ts";
import type { Secrets } from "./secrets.ts";

/** One agent's conversation in the store. Each call here is a commit. */
export class Transcript {
  constructor(
    private readonly db: Database,
    private readonly secrets: Secrets,
    readonly id: string,
    /** The session whose totals it adds to: its own, or a sub-agent's parent. */
    private readonly rootId: string,
    private readonly turn: () => number,
  ) {}

  read(): Context | null {
    return readContext(this.db, this.id);
  }

  append(entries: Entry[], alongside?: () => void): void {
    this.db.transaction(() => {
      alongside?.();
      for (const entry of entries) appendEntry(this.db, this.id, this.turn(), entry.role, this.secrets.json(entry));
    });
  }

  appendReply(reply: AssistantMessage): void {
    const model = this.id === this.rootId ? reply.model : null;
    this.append([reply], () => this.count(reply.usage, reply.cost ?? null, model));
  }

  count(usage: Usage, cost: number | null, model: string | null = null): void {
    addUsage(this.db, this.rootId, model, usage, cost);
  }
}

/** The calls of the last reply that have no result: the run was killed, paused or failed there. */
export function openCalls(messages: Message[]): ToolCall[] {
  const index = messages.findLastIndex((message) => message.role !== "tool");
  const last = messages[index];
  if (last?.role !== "assistant") return [];
  const answered = new Set(messages.slice(index + 1).map((message) => message.role === "tool" && message.callId));
  return last.calls.filter((call) => !answered.has(call.id));
}
