import { basename } from "node:path";
import type { Mode } from "../../../protocol/policy.ts";
import type { SandboxStatus } from "../../../sandbox/sandbox.ts";
import { formatCost } from "../../../session/meter.ts";
import type { Session } from "../../../session/session.ts";
import { oneLine } from "../../../text/printable.ts";
import { blue, bold, dim, green, magenta, type Paint, red, yellow } from "../terminal/style.ts";
import { widthOf } from "../terminal/width.ts";

/** What the status line shows that is not in the session's own status. */
export interface Extras {
  /** Undefined while the sandbox is being tried. */
  sandbox?: SandboxStatus;
  branch?: string | null;
  /** The size of a resumed conversation. */
  storedTokens?: number;
  /** The progress of work in the background. */
  background?: string;
}

const MODE_PAINTS: Record<Mode, Paint> = {
  "plan": blue,
  "default": dim,
  "accept-edits": green,
  "auto": magenta,
  "yolo": (text) => bold(red(text)),
};

function confinement({ policy }: Session["status"], sandbox?: SandboxStatus): string[] {
  if (!sandbox) return [];
  if (sandbox.backend === "none") return [red("no sandbox")];
  const { network, allowedDomains } = policy.sandbox;
  const reach = network === "ask" ? "net asks" : allowedDomains.length ? "net listed" : "net off";
  return [dim(sandbox.backend === "docker" ? "docker" : "sandbox"), network === true ? yellow("net open") : dim(reach)];
}

/** One line, or more in a narrow terminal. */
export function statusLines(
  status: Session["status"],
  { sandbox, branch, background, storedTokens = 0 }: Extras,
  width: number,
): string[] {
  const { provider, model, effort, policy: { mode }, contextTokens, contextWindow, totals } = status;
  const used = Math.round(100 * (contextTokens || storedTokens) / contextWindow);
  const name = provider === "scripted" ? `scripted:${basename(model)}` : model;
  const parts = [
    dim(oneLine(effort ? `${name} ${effort}` : name, 40)),
    MODE_PAINTS[mode](`${mode} mode`),
    ...confinement(status, sandbox),
    (used >= 75 ? yellow : dim)(`${used}% context`),
    totals.modelCalls ? dim(totals.cost === null ? "cost unknown" : formatCost(totals.cost)) : "",
    dim(oneLine(branch ?? "", 32)),
    dim(background ?? ""),
  ];
  const lines: string[] = [];
  for (const part of parts.filter(Boolean)) {
    const joined = lines.length ? lines.at(-1) + dim(" · ") + part : null;
    if (joined && widthOf(joined) <= width) lines[lines.length - 1] = joined;
    else lines.push(`  ${part}`);
  }
  return lines;
}
