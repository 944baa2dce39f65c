import type { SessionEvent } from "../../protocol/events.ts";
import { oneLine } from "../../text/printable.ts";

const MARKS = { pending: " ", in_progress: ">", completed: "x" };

/** An event as a line for standard error, or null. `quiet` keeps only warnings and errors. */
export function progressLine(event: SessionEvent, quiet = false): string | null {
  if (event.type === "notice" && event.level !== "info") return `${event.level}: ${event.message}`;
  if (quiet) return null;
  const indent = event.agent ? "    " : "";
  switch (event.type) {
    case "notice":
      return indent + event.message;
    case "assistant":
      return event.message.calls.length && event.message.text.trim() ? indent + oneLine(event.message.text, 400) : null;
    case "tool_use":
      return `${indent}> ${oneLine(`${event.tool} ${event.summary}`, 200)}`;
    case "tool_result":
      return event.isError ? `${indent}  ! ${gist(event.output)}` : null;
    case "todos":
      return event.todos.map(({ status, content }) => `  [${MARKS[status]}] ${oneLine(content)}`).join("\n") || null;
    default:
      return null;
  }
}

/** An error says what it is at its start, and a failed command at its end. */
function gist(output: string): string {
  const lines = output.trim().split("\n");
  return lines.length === 1 ? oneLine(lines[0]!, 240) : `${oneLine(lines[0]!)} … ${oneLine(lines.at(-1)!)}`;
}
