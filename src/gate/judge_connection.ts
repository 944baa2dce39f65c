// Whether a host may be reached at all. What its name resolves to is judged later, by `addressRefusal`.

import type { Effect, Policy, Rules, Verdict } from "../protocol/policy.ts";
import { addressRefusal, classOfHost, parseDomains } from "./addresses.ts";
import { canonicalHost, coversHost, hostAndPort } from "./domains.ts";
import { cached, compileRules, type Rule } from "./rules.ts";
import { boundary, byMode, byRule, OTHER_ACTIONS, strictest } from "./verdicts.ts";
import { matchesPieces, wildcardPieces } from "./wildcard.ts";

type Connection = Extract<Effect, { kind: "connect" }>;

const hostRules = cached((rules: Rules) =>
  compileRules(rules, (rule) => rule.domain || rule.names("web_fetch") || rule.names("web_search") ? rule : null)
);

/** The hosts that the user has named for a tool: `allowed_domains`, and the tool's `domain:` allow rules. */
export function namedHosts(tool: string, policy: Policy): string[] {
  const rules = hostRules(policy.rules).allow.filter((rule) => rule.domain && rule.names(tool));
  return [...policy.sandbox.allowedDomains, ...rules.map((rule) => rule.pattern!.replace(/^domain:/i, ""))];
}

/** To a server, `/%61dmin` is `/admin`. */
const LETTER_ESCAPE = /%(2d|3\d|[46][1-9a-f]|[57][\da]|5f)/gi;

/** Host and path are matched apart, or `https://*.example.com/*` would cover `https://other.test/.example.com/`. */
function coversUrl(pattern: string, text = ""): boolean {
  const url = URL.parse(text);
  const [, scheme, host = "", path] = pattern.match(/^(?:(https?:)\/\/)?([^/]*)(\/.*)?$/is) ?? [];
  if (!url || (scheme && scheme.toLowerCase() !== url.protocol)) return false;
  const matches = (pattern: string, text: string) => matchesPieces(wildcardPieces(pattern), text);
  return matches(host.toLowerCase().replace(/(?<=\w)\*$/, ""), url.host.replace(/\.(?=:|$)/, "")) &&
    matches(path ?? "*", (url.pathname + url.search).replace(LETTER_ESCAPE, decodeURIComponent));
}

export function judgeConnection(connection: Connection, callingTool: string, policy: Policy): Verdict {
  const { port, via, url } = connection, host = canonicalHost(connection.host);
  if (host === null) return boundary(`${JSON.stringify(connection.host)} is not a valid host.`);
  const tool = via === "sandbox" ? "shell" : callingTool === "web_search" ? callingTool : "web_fetch";
  const target = port === 443 || port === 80 ? hostAndPort(host, port).replace(/:\d+$/, "") : hostAndPort(host, port);
  const what = `Connecting to ${target}`, rules = hostRules(policy.rules);

  const covers = (rule: Rule) =>
    rule.domain
      ? coversHost(rule.domain, host, port)
      : rule.names(tool) && (!rule.pattern || coversUrl(rule.pattern, url));
  // A host that is closed to one tool is closed to all. One that is opened is opened only to the tool named.
  const restrictions = (["deny", "ask"] as const).flatMap((list) =>
    rules[list].filter((rule) => (rule.domain || via === "web") && covers(rule)).map((rule) =>
      byRule(list, rule.text, what)
    )
  );

  function permission(host: string): Verdict {
    if (classOfHost(host) !== "public") {
      const address = host.endsWith("localhost") ? "127.0.0.1" : host;
      const refusal = addressRefusal(host, port, address, namedHosts(tool, policy));
      return refusal
        ? boundary(refusal)
        : { decision: "allow", by: "allowed_domains", reason: `${target} was named by the user.` };
    }
    if (parseDomains(policy.sandbox.allowedDomains).some((domain) => coversHost(domain, host, port))) {
      return { decision: "allow", by: "allowed_domains", reason: `${target} is an allowed domain.` };
    }
    const isClosed = policy.sandbox.network === false;
    const isSpecific = (rule: Rule) => rule.domain || (via === "web" && (!isClosed || tool === "web_search"));
    const rule = rules.allow.find((rule) => rule.names(tool) && isSpecific(rule) && covers(rule));
    if (rule) return byRule("allow", rule.text, what);
    if (isClosed) {
      return boundary(`${target} is not an allowed domain. The user can allow it with --allow-domain ${target}`);
    }
    const usual = OTHER_ACTIONS[policy.mode];
    const decision = usual === "deny" || (usual === "classify" && via === "sandbox") ? "ask" : usual;
    return byMode(decision, policy, what, [tool === "web_search" ? tool : `${tool}(domain:${target})`]);
  }
  return strictest([...restrictions, permission(host)]);
}
