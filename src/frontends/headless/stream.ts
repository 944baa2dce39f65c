import type { SessionEvent } from "../../protocol/events.ts";
import { parseJsonOr } from "../../text/json.ts";
import { usageFields } from "./result.ts";

/** An event as a line of `stream-json`, or null for one that the format leaves out. */
export function streamLine(event: SessionEvent): object | null {
  const { type, agent } = event;
  switch (event.type) {
    case "text":
      // A script that joins the deltas should get the main agent's words alone.
      return agent ? null : { type, delta: event.delta };
    case "assistant": {
      const { text, calls, usage, cost } = event.message;
      const tool_calls = calls.map(({ id, name, args }) => ({ id, tool: name, args: parseJsonOr(args, args) }));
      return { type, text, tool_calls, usage: usageFields(usage), cost_usd: cost, agent };
    }
    case "tool_use":
      return { type, id: event.id, tool: event.tool, args: event.args, agent };
    case "tool_result":
      return { type, id: event.id, tool: event.tool, is_error: event.isError, output: event.output, agent };
    case "subagent_end":
      return { type, id: event.id, name: event.name, is_error: event.isError };
    case "subagent_start":
    case "todos":
    case "notice":
      return event;
    default:
      return null;
  }
}
