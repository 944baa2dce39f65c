// One task with nobody to ask. Standard output holds the result and nothing else; progress goes to standard error.

import { onStopSignal } from "../../platform/signals.ts";
import { print, printError } from "../../platform/stdio.ts";
import type { Approver, SessionEvent } from "../../protocol/events.ts";
import { noTotals } from "../../session/meter.ts";
import { openSession, type SessionRequest } from "../../session/open.ts";
import type { Session } from "../../session/session.ts";
import type { TurnResult, TurnStart } from "../../session/turn.ts";
import { oneLine } from "../../text/printable.ts";
import { progressLine } from "./progress.ts";
import { EXIT_CODES, resultFields } from "./result.ts";
import { streamLine } from "./stream.ts";

export interface Output {
  format: "text" | "json" | "stream-json";
  quiet?: boolean;
}

export interface HeadlessRun {
  result: TurnResult;
  exitCode: number;
}

/** Resolves to the exit code. */
export async function runHeadless(request: SessionRequest, start: TurnStart, output: Output): Promise<number> {
  return (await runTask(request, start, output)).exitCode;
}

/** Runs the task and prints its result. */
export async function runTask(
  request: SessionRequest,
  start: TurnStart,
  { format, quiet }: Output,
): Promise<HeadlessRun> {
  const streaming = format === "stream-json";
  // `init` comes first in a stream, and opening a session can already have something to say.
  let early: object[] | null = [];
  const onEvent = (event: SessionEvent) => {
    const line = streaming ? streamLine(event) : null;
    if (line) early ? early.push(line) : print(JSON.stringify(line));
    const progress = progressLine(event, quiet);
    if (progress) printError(progress);
  };
  const approve: Approver = (question) => {
    if (session.status.launch.onAsk !== "pause") return Promise.resolve({ answer: "refuse", unattended: true });
    printError(`Needs approval: ${question.tool} ${question.summary}\n${question.reason}`);
    return Promise.resolve({ answer: "pause" });
  };

  const session: Session = await openSession(request, { approve, onEvent });
  let signalled: number | undefined;
  using _signals = onStopSignal((exitCode) => {
    signalled = exitCode;
    session.cancel();
  });
  let result: TurnResult;
  try {
    const { model, provider, policy: { workspace: cwd, mode } } = session.status;
    const init = { type: "init", session_id: session.id, model, provider, cwd, permission_mode: mode };
    if (streaming) { for (const line of [init, ...early]) print(JSON.stringify(line)); }
    early = null;
    result = await perform(session, start);
  } finally {
    await session.close(signalled ? "interrupt" : "exit");
  }

  const fields = resultFields(result, { id: session.id, model: session.status.model });
  for (const { tool, summary, reason } of result.denials) {
    printError(`refused: ${oneLine(`${tool} ${summary}`)}: ${reason}`);
  }
  if (result.reason === "paused") {
    printError(`${result.error} Go on with: hubble resume ${session.id} -p --approve (or --reject)`);
  } else if (result.reason !== "end_turn") printError(`error: ${result.error}`);
  if (format !== "text") print(JSON.stringify(streaming ? { type: "result", ...fields } : fields));
  else if (result.reason === "end_turn") {
    print(result.structured === undefined ? result.text.trim() : JSON.stringify(result.structured));
  }
  return { result, exitCode: result.reason === "interrupted" ? signalled ?? 130 : EXIT_CODES[result.reason] };
}

async function perform(session: Session, start: TurnStart): Promise<TurnResult> {
  if (!("prompt" in start)) return await session.finish(start.decision);
  const compaction = start.prompt.text.match(/^\/compact(?:\s+([^]+))?$/);
  if (!compaction) return await session.send(start.prompt);
  const text = await session.compact(compaction[1]) ? "Compacted." : "There is nothing to compact.";
  return { reason: "end_turn", text, totals: noTotals(), denials: [], filesChanged: [], seconds: 0 };
}
