import type { Mode, Policy, Verdict } from "../protocol/policy.ts";

/** What each mode does with commands that do more than read, the web, MCP and git. */
export const OTHER_ACTIONS: Record<Mode, Verdict["decision"]> = {
  plan: "deny",
  default: "ask",
  "accept-edits": "ask",
  auto: "classify",
  yolo: "allow",
};

export function describeAccess(access: "read" | "write", path: string): string {
  return `${access === "read" ? "Reading" : "Writing"} ${path}`;
}

/** A refusal that no mode or rule lifts. */
export function boundary(reason: string): Verdict {
  return { decision: "deny", by: "boundary", reason };
}

/** `what` opens a sentence: "Writing a.txt". */
export function byRule(decision: "allow" | "ask" | "deny", rule: string, what: string): Verdict {
  const reason = {
    allow: `${what} is allowed by the rule ${rule}.`,
    ask: `${what} needs approval under the rule ${rule}.`,
    deny:
      `${what} is denied by the rule ${rule}. Do not try another way to do the same; tell the user if it is needed.`,
  }[decision];
  return { decision, by: `rule:${rule}`, reason };
}

export function byAllowRule(rule: string | undefined, what: string): Verdict | undefined {
  return rule ? byRule("allow", rule, what) : undefined;
}

/** `remember` is kept only where the user may be asked. */
export function byMode(
  decision: Verdict["decision"],
  { mode }: Policy,
  what: string,
  remember: string[] = [],
): Verdict {
  const by = `mode:${mode}`;
  if (decision === "allow") return { decision, by, reason: `${what} is allowed in ${mode} mode.` };
  if (decision !== "deny") return { decision, by, reason: `${what} needs approval.`, remember };
  return { decision, by, reason: `${what} is refused in ${mode} mode. Keep to reading, and propose it in your plan.` };
}

const STRICTNESS = { allow: 0, classify: 1, ask: 2, deny: 3 };

/** The verdict on a whole from those on its parts, of which there is at least one. */
export function strictest(verdicts: Verdict[]): Verdict {
  const worst = verdicts.reduce((a, b) => STRICTNESS[b.decision] > STRICTNESS[a.decision] ? b : a);
  if (worst.decision === "allow" || worst.decision === "deny") return worst;
  // Remembering is worth offering only if it answers every part that asked.
  const open = verdicts.filter(({ decision }) => decision !== "allow").map(({ remember = [] }) => remember);
  return { ...worst, remember: open.every((rules) => rules.length > 0) ? [...new Set(open.flat())] : [] };
}
