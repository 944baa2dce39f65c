// From a call's effects to a yes or no: the gate, then the classifier or the user, and always the audit log.

import type { Approval, Preview } from "../protocol/events.ts";
import type { Effect, Verdict } from "../protocol/policy.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { type Place, type Services, UNATTENDED } from "./services.ts";

export interface Question {
  callId: string;
  tool: string;
  summary: string;
  effects: Effect[];
  preview?(): Preview | Promise<Preview>;
  /**
   * What the user has already said: they `typed` the call themselves, or answered its saved question. Deny rules and the
   * boundary hold regardless.
   */
  given?: "typed" | "approved" | "rejected";
  /** Whether the call can be saved and made later. One that is already running cannot. */
  canPause?: boolean;
}

export interface Asker {
  services: Services;
  place: Place;
  /** The sub-agent's name, if it is one. */
  name?: string;
}

export type Ruling = Omit<Verdict, "decision"> & { decision: "allow" | "deny" | "pause" };

export async function authorize(question: Question, asker: Asker, signal: AbortSignal): Promise<Ruling> {
  const ruling = await decide(question, asker, signal);
  const { callId: call, tool, summary, effects } = question;
  const { decision: verdict, by, reason } = ruling;
  await asker.services.audit({ agent: asker.name, call, tool, summary, effects, verdict, by, reason });
  return ruling;
}

let gate: typeof import("../gate/gate.ts") | undefined;

const announced = new WeakSet<Sandbox>();

async function isSandboxed(sandbox: Sandbox, services: Services): Promise<boolean> {
  const { backend, problem } = await sandbox.status();
  if (problem && !announced.has(sandbox)) {
    announced.add(sandbox);
    services.warn(
      `There is no sandbox, so commands run directly on this machine, and reading ones ask too. ${problem}`,
    );
  }
  return backend !== "none";
}

async function judge(question: Question, { services, place: { sandbox, policy } }: Asker): Promise<Verdict> {
  gate ??= await import("../gate/gate.ts");
  // Asking for the status tries the sandbox, which a run with no commands should not pay for.
  const runsCommand = question.effects.some((effect) => effect.kind === "command");
  const sandboxed = runsCommand && await isSandboxed(sandbox, services);
  return gate.judge(question, { policy, sandboxed, posixShell: sandbox.shell.posix, ...gate.DISK });
}

async function decide(question: Question, asker: Asker, signal: AbortSignal): Promise<Ruling> {
  const { services, place } = asker;
  const { given } = question;
  const first = await judge(question, asker);
  const byUser = (decision: Ruling["decision"], reason: string): Ruling => ({ ...first, decision, by: "user", reason });
  if (given === "rejected") return byUser("deny", refusalReason({ answer: "refuse" }));
  if (first.decision === "deny" && !(given === "typed" && first.by.startsWith("mode:"))) return settled(first)!;
  if (first.decision === "allow") return settled(first)!;
  if (given) return byUser("allow", given === "typed" ? "The user asked for it." : "The user approved it.");

  let why = first.reason;
  if (first.decision === "classify") {
    const { allow, reason } = await services.classify(question, signal);
    if (allow) return { ...first, decision: "allow", by: "classifier", reason };
    why = reason;
  }
  return await services.inTurn(async () => {
    // While this waited its turn, another answer may have added a rule that covers it.
    const verdict = await judge(question, asker);
    const ruling = settled(verdict);
    if (ruling) return ruling;
    const { callId, tool, summary, effects } = question;
    const remember = verdict.remember ?? [];
    const request = {
      callId,
      tool,
      summary,
      effects,
      reason: why,
      remember,
      agent: asker.name,
      mode: place.policy.mode,
    };
    const preview = await question.preview?.();
    await services.hook("Notification", { message: `Hubble needs approval for ${tool}: ${summary}`, tool }, signal);
    signal.throwIfAborted();
    const approval = await services.approve({ ...request, preview }, signal);
    signal.throwIfAborted();
    if (approval.answer === "pause" && question.canPause) return { ...verdict, decision: "pause" };
    if (approval.answer === "pause" || (approval.answer === "refuse" && approval.unattended)) {
      const reason = `${why} ${UNATTENDED}`;
      return { ...verdict, decision: "deny", reason };
    }
    if (approval.answer === "refuse") return byUser("deny", refusalReason(approval));
    if (approval.answer !== "once" && remember.length) services.grant(remember, approval.answer);
    return byUser("allow", `The user approved it (${approval.answer}).`);
  });
}

function settled(verdict: Verdict): Ruling | null {
  const { decision } = verdict;
  return decision === "allow" || decision === "deny" ? { ...verdict, decision } : null;
}

function refusalReason({ feedback }: Extract<Approval, { answer: "refuse" }>): string {
  return feedback ? `The user refused this call and said: ${feedback}` : "The user refused this call. Do not retry it.";
}
