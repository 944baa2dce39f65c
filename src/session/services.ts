import type { Config } from "../config/config.ts";
import type { HookRunner } from "../extensions/hooks.ts";
import type { Approver, SessionEvent } from "../protocol/events.ts";
import type { ModelTarget } from "../protocol/model.ts";
import type { Policy } from "../protocol/policy.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { AuditRecord } from "../store/audit.ts";
import type { Changes } from "./changes.ts";
import type { Meter } from "./meter.ts";
import type { Secrets } from "./secrets.ts";

export interface Denial {
  tool: string;
  summary: string;
  reason: string;
}

/** How the reason of a denial ends when the call only lacked someone to ask. */
export const UNATTENDED = "Nobody is here to approve it, so it was refused. Go on without it, or tell the user.";

/** What a session lends to its main agent and to every sub-agent. */
export interface Services {
  config: Config;
  secrets: Secrets;
  meter: Meter;
  hook: HookRunner;
  approve: Approver;
  emit(event: SessionEvent): void;
  warn(message: string): void;
  audit(record: Omit<AuditRecord, "time">): Promise<void>;
  /** The number of the turn under way, or null between turns. */
  turn(): number | null;
  /** Adds allow rules for the session, and for `project` saves them too. */
  grant(rules: string[], scope: "session" | "project"): void;
  /** Takes a model into use: its key is kept out of transcripts, and a cost limit needs its price. */
  admit(target: ModelTarget): Promise<void>;
  /** `auto` mode's second opinion. */
  classify(call: Pick<AuditRecord, "tool" | "summary" | "effects">, signal: AbortSignal): Promise<Classification>;
  /** The next model to try after these have failed, or null. */
  fallback(tried: ModelTarget[]): Promise<ModelTarget | null>;
  /** Runs `work` when no other question is before the user. */
  inTurn<T>(work: () => Promise<T>): Promise<T>;
}

export interface Classification {
  allow: boolean;
  reason: string;
}

/** Where an agent works. The policy can change between calls, as when the user switches mode. */
export interface Place {
  readonly policy: Policy;
  readonly sandbox: Sandbox;
  /** Null where the work is kept on a git branch instead. */
  readonly changes: Changes | null;
}
