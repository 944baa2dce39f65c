export const MODES = ["plan", "default", "accept-edits", "auto", "yolo"] as const;
export type Mode = typeof MODES[number];

/** Rules as the user wrote them, such as `shell(pytest*)`. */
export interface Rules {
  allow: string[];
  ask: string[];
  deny: string[];
}

export const SANDBOX_KINDS = ["auto", "native", "docker", "off"] as const;
export type SandboxKind = typeof SANDBOX_KINDS[number];

/**
 * All that an agent may do. The gate, the core's Deno permissions, the sandbox's mounts and the proxy's allowlist are
 * each derived from this one value. Paths in it are absolute, with links resolved.
 */
export interface Policy {
  mode: Mode;
  rules: Rules;
  workspace: string;
  additionalDirs: string[];
  /** Hubble's own state, out of reach even when it lies inside the workspace. */
  stateDir: string;
  /** Where long command output is kept. The model may read it and nothing more. */
  outputDir: string;
  /** Where commands keep package caches, if not in the workspace's own folder under `stateDir`. */
  cacheDir?: string;
  allowSecretFiles: boolean;
  /** A read-only sub-agent: no write, whatever the mode and rules. */
  readOnly: boolean;
  sandbox: {
    kind: SandboxKind;
    /** Refuse to run any command outside the sandbox. */
    strict: boolean;
    /** `"ask"` asks about a new host, `false` allows only `allowedDomains`, `true` shares the host's network. */
    network: "ask" | boolean;
    allowedDomains: string[];
    writable: string[];
    image: string;
    memory?: string;
    cpus?: number;
  };
}

/** What a call would do. The gate judges these, never the name of a tool. */
export type Effect =
  /** `path` has its links resolved; `given` is the absolute path before that. Rules bind both. */
  | { kind: "read" | "write"; path: string; given: string }
  | { kind: "command"; command: string; unsandboxed: boolean }
  /** `web` is Hubble fetching for the model, `sandbox` a command's connection through the proxy. */
  | { kind: "connect"; host: string; port: number; via: "web" | "sandbox"; url?: string }
  /** A port of the sandbox, opened on the host's loopback for the user's browser. */
  | { kind: "listen"; port: number }
  | { kind: "mcp"; server: string; tool: string }
  /** Hubble's own git tools. `push` and `pull_request` publish. */
  | { kind: "git"; action: "branch" | "commit" | "push" | "pull_request"; detail: string };

export interface Verdict {
  /** `classify` hands the call to `auto` mode's classifier, which may allow it or ask. */
  decision: "allow" | "classify" | "ask" | "deny";
  /** Who decided, for the audit log: `rule:shell(rm*)`, `mode:plan`, `boundary`, `user`, `classifier`, `hook`. */
  by: string;
  /** One sentence for the user and the model. A refusal says what to do instead. */
  reason: string;
  /** The command only reads, and must run with a read-only workspace and no network. */
  readOnly?: true;
  /** Allow rules that would spare this question next time. Empty where no rule can. */
  remember?: string[];
}
