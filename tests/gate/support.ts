// The gate on a made-up workspace, with no disk behind it.

import { judge } from "../../src/gate/gate.ts";

/** `allow`, `ask`, `deny` and `sandbox` are merged into the policy's parts; the rest replace its fields. */
export function policyOf({ allow = [], ask = [], deny = [], sandbox = {}, ...rest } = {}) {
  return {
    mode: "default",
    rules: { allow, ask, deny },
    workspace: "/w",
    additionalDirs: [],
    stateDir: "/state",
    outputDir: "/state/output",
    allowSecretFiles: false,
    readOnly: false,
    sandbox: { kind: "auto", strict: false, network: "ask", allowedDomains: [], writable: [], image: "", ...sandbox },
    ...rest,
  };
}

const LINKS = {
  "/w/out": "/elsewhere",
  "/w/docs/notes.md": "/elsewhere/notes",
  "/w/innocent": "/w/.env",
  "/w/src/.env": "/w/vars",
};
const FOLDERS = { "/w": ["src", "docs", "out", "a.txt", ".env"], "/w/src": ["a.ts", "b.ts"], "/w/docs": ["notes.md"] };

function resolve(path) {
  const link = Object.keys(LINKS).find((link) => path === link || path.startsWith(`${link}/`));
  return link ? LINKS[link] + path.slice(link.length) : path;
}

export function verdictOn(tool, effects, { sandboxed = true, posixShell = true, summary = "", ...options } = {}) {
  const facts = { policy: policyOf(options), sandboxed, posixShell, resolve, list: (folder) => FOLDERS[folder] ?? [] };
  return judge({ tool, summary, effects }, facts);
}

export const onCommand = (command, { unsandboxed = false, ...options } = {}) =>
  verdictOn("shell", [{ kind: "command", command, unsandboxed }], options);

export const onPath = (kind, given, options) =>
  verdictOn(kind === "read" ? "read_file" : "write_file", [{ kind, path: resolve(given), given }], options);

/** The cases that `decide` does not answer with `expected`, so that one failure lists them all. */
export const others = (expected, cases, decide) => cases.filter((each) => decide(each).decision !== expected);
