// The gate: effects, rules and the mode go in, a verdict comes out. It decides what is attempted and when the user is
// asked. It cannot see what an allowed program goes on to do; the sandbox contains that.

import { messageOf } from "../protocol/errors.ts";
import type { Effect, Policy, Rules, Verdict } from "../protocol/policy.ts";
import type { Facts } from "./facts.ts";
import { judgeConnection } from "./judge_connection.ts";
import { judgePath } from "./judge_path.ts";
import { cached, compileRules, type Rule } from "./rules.ts";
import { commandRestrictions, judgeCommand } from "./shell/judge_command.ts";
import { parseScript } from "./shell/parse.ts";
import { boundary, byAllowRule, byMode, byRule, OTHER_ACTIONS, strictest } from "./verdicts.ts";
import { matchesPieces, wildcardPieces } from "./wildcard.ts";

export { DISK, type Facts } from "./facts.ts";

export interface Call {
  tool: string;
  summary: string;
  effects: Effect[];
}

const parsedRules = cached((rules: Rules) => compileRules(rules, (rule) => rule));

/** The patterns of these tools' rules are about effects. Any other's is matched against the call's summary. */
const PATTERN_IS_EFFECT = /^(read_file|write_file|edit_file|grep|glob|list_dir|shell|web_fetch)$/;

/** Reading a server's resources also goes by the name `mcp__SERVER__read_resource`, so that the server's rules bind it. */
function namesOf({ tool, effects }: Call): string[] {
  const mcp = effects.flatMap((effect) => effect.kind === "mcp" ? `mcp__${effect.server}__${effect.tool}` : []);
  return [tool, ...mcp.map((name) => name.replace(/[^\w-]/g, "_"))];
}

function toolRule(list: keyof Rules, call: Call, policy: Policy): string | undefined {
  const { tool, summary } = call, toolNames = namesOf(call);
  const covers = ({ names, pattern }: Rule) =>
    toolNames.some(names) &&
    (!pattern || (!PATTERN_IS_EFFECT.test(tool) && matchesPieces(wildcardPieces(pattern), summary)));
  return parsedRules(policy.rules)[list].find(covers)?.text;
}

/** An MCP call, a git tool or an opened port. What `publishes` is not left to the classifier. */
function judgeAction(call: Call, what: string, publishes: boolean, policy: Policy): Verdict {
  if (policy.readOnly) return boundary(`This agent is read-only, so it cannot use ${call.tool}.`);
  const usual = OTHER_ACTIONS[policy.mode], decision = usual === "classify" && publishes ? "ask" : usual;
  return byAllowRule(toolRule("allow", call, policy), what) ??
    byMode(decision, policy, what, namesOf(call).slice(-1));
}

const GIT_ACTIONS = {
  branch: { what: "Creating a branch", command: "git branch" },
  commit: { what: "Committing", command: "git commit" },
  push: { what: "Pushing", command: "git push" },
  pull_request: { what: "Opening a pull request", command: "gh pr create" },
};

function judgeEffect(effect: Effect, call: Call, facts: Facts): Verdict {
  const { policy } = facts;
  switch (effect.kind) {
    case "read":
    case "write":
      return judgePath(effect.kind, effect, policy);
    case "command":
      return judgeCommand(effect.command, effect.unsandboxed, facts);
    case "connect":
      return judgeConnection(effect, call.tool, policy);
    case "listen": {
      const what = `Opening port ${effect.port} of the sandbox on this machine's loopback`;
      return judgeAction(call, what, true, policy);
    }
    case "mcp":
      return judgeAction(call, `Calling ${effect.tool} on the MCP server ${effect.server}`, false, policy);
    case "git": {
      const { what, command } = GIT_ACTIONS[effect.action];
      const publishes = effect.action === "push" || effect.action === "pull_request";
      // Whoever denies `shell(git push*)` means the push, not the shell.
      const restrictions = commandRestrictions(command, parseScript(command), policy);
      return strictest([
        ...restrictions.filter(({ by }) => by.includes("(")),
        judgeAction(call, what, publishes, policy),
      ]);
    }
  }
}

export function judge(call: Call, facts: Facts): Verdict {
  const { policy } = facts, what = `Using ${call.tool}`;
  // The command that makes a connection has been judged already, and perhaps approved.
  const isConnection = call.effects.some((effect) => effect.kind === "connect" && effect.via === "sandbox");
  const restrictions = (["deny", "ask"] as const).flatMap((list) => {
    const rule = !isConnection && toolRule(list, call, policy);
    return rule ? [byRule(list, rule, what)] : [];
  });
  try {
    const verdicts = call.effects.map((effect) => judgeEffect(effect, call, facts));
    const verdict = strictest([...restrictions, ...verdicts.length ? verdicts : [byMode("allow", policy, what)]]);
    return verdicts.some(({ readOnly }) => readOnly) ? { ...verdict, readOnly: true } : verdict;
  } catch (error) {
    return boundary(`The call could not be judged: ${messageOf(error)}`);
  }
}
