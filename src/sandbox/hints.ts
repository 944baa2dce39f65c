// The kernel refuses in a few words. These tell the model that it was the sandbox, and how to ask.

import { isInside } from "../platform/paths.ts";
import type { Policy } from "../protocol/policy.ts";

const NO_WRITE = /read-only file system|\bEROFS|operation not permitted|resource busy|\bEBUSY/i;
const NO_NETWORK =
  /could not resolve|failure in name resolution|EAI_AGAIN|\bENOTFOUND|network is unreachable|ENETUNREACH|UnknownHost/i;
const NO_ACCESS = /permission denied|\bEACCES\b|no new privileges/i;
const MISSING_PATH = /(?<![\w.])(\/[^\s:'"’]{1,300})['"’]?: (?:No such file|Directory nonexistent|not found)/;

/** Why a sandboxed command's output may look as it does. */
export function sandboxHints(output: string, policy: Policy): string[] {
  const askFor = policy.sandbox.strict ? "ask the user" : "run it again with unsandboxed: true, which asks the user";
  const missing = output.match(MISSING_PATH)?.[1];
  const hints = [
    NO_WRITE.test(output) &&
    "The sandbox allows writes only in the workspace and $TMPDIR, and none to git's config and hooks, what " +
      "they link to, .hubble, .mcp.json, secret files or paths under a deny rule; folders that hold these " +
      `cannot be moved or removed. If that blocked this, ${askFor}; the user can also add a folder to sandbox_writable.`,
    NO_ACCESS.test(output) &&
    "The sandbox blocks secret files, paths under a deny rule and gaining privileges. If that blocked this, ask the " +
      "user for what you need.",
    missing && ![policy.workspace, ...policy.additionalDirs].some((root) => isInside(missing, root)) &&
    `The sandbox shows only the workspace, system folders and toolchains. If you need ${missing}, ${askFor}; the ` +
      "user can also pass --add-dir.",
    policy.sandbox.network !== true && NO_NETWORK.test(output) &&
    "The sandbox has no DNS or direct network: programs must use the proxy in $HTTPS_PROXY, which reaches hosts " +
      `that the user allows (--allow-domain). If this one cannot, ${askFor}.`,
  ];
  return hints.filter((hint) => typeof hint === "string");
}
