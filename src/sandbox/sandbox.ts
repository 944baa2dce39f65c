import type { Policy } from "../protocol/policy.ts";

export interface SandboxStatus {
  /** `none` means that commands run on the host. */
  backend: "bubblewrap" | "seatbelt" | "docker" | "none";
  /** Why there is no sandbox although one was wanted, with the remedy. */
  problem?: string;
}

export interface Shell {
  /** As the model is told it, such as `bash` or `Windows PowerShell 5`. */
  name: string;
  /** Whether the gate's parser understands its commands. */
  posix: boolean;
}

export interface CommandRequest {
  command: string;
  /** `read-only` has a read-only workspace and no network. `host` is outside the sandbox. */
  access: "read-only" | "workspace" | "host";
  /** Standard output and error, interleaved. */
  onOutput(bytes: Uint8Array): void;
}

export interface RunningCommand {
  /** Resolves when the shell exits, even if a child of it still holds the pipe. */
  exited: Promise<{ code: number; /** What the sandbox blocked, worded for the model. */ blocked: string[] }>;
  /** Ends the whole process tree. */
  kill(): void;
}

/** Runs commands under one policy. Creating one starts nothing; disposing of it ends all that it started. */
export interface Sandbox extends AsyncDisposable {
  readonly shell: Shell;
  /** Tries the back end the first time it is called. */
  status(): Promise<SandboxStatus>;
  /** The user may have changed the workspace since the last command. Called at the start of each turn. */
  refresh(): void;
  start(request: CommandRequest): Promise<RunningCommand>;
}

export interface SandboxOptions {
  policy: Policy;
  /** The `shell` setting. */
  shell: string;
  /** Keys that Hubble holds. No variable with one of these values reaches a command. */
  secrets: string[];
  /** Puts a command's connection before the gate, and so perhaps the user. Resolves to a refusal's reason, or null. */
  checkConnection(host: string, port: number): Promise<string | null>;
}
