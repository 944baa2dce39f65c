import type { AgentContext } from "@agentclientprotocol/sdk";
import type * as acp from "@agentclientprotocol/sdk";
import { unlessAborted } from "../../platform/abort.ts";
import type { Approval, ApprovalRequest } from "../../protocol/events.ts";
import { oneLine } from "../../text/printable.ts";
import { describeCall, outputContent, previewContent } from "./tool_calls.ts";

interface Asked {
  client: AgentContext;
  sessionId: string;
  workspace: string;
}

/** Whatever is not a choice among the options offered is a refusal. */
export async function askEditor(question: ApprovalRequest, asked: Asked, signal: AbortSignal): Promise<Approval> {
  const { client, sessionId, workspace } = asked;
  const { callId: id, summary, preview, reason, remember } = question;
  const always = `Allow ${oneLine(remember.join(", "), 400)} for this session`;
  const options: acp.PermissionOption[] = [
    { optionId: "once", kind: "allow_once", name: "Allow" },
    ...remember.length ? [{ optionId: "session", kind: "allow_always", name: always } as const] : [],
    { optionId: "refuse", kind: "reject_once", name: "Refuse" },
  ];
  // A title is cut short, so all of what would run is in the content.
  const content = [preview ? previewContent(preview, workspace) : outputContent(summary), outputContent(reason)];
  const toolCall = { ...describeCall({ ...question, id }, workspace), status: "pending" as const, content };
  const asking = client.request("session/request_permission", { sessionId, toolCall, options }, {
    cancellationSignal: signal,
  });
  const outcome = await unlessAborted(signal, asking).then(({ outcome }) => outcome, () => null);
  const choice = outcome?.outcome === "selected" && outcome.optionId;
  return choice === "once" || (choice === "session" && remember.length) ? { answer: choice } : { answer: "refuse" };
}
