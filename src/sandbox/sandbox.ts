import type { Policy } from "../protocol/policy.ts";
import type { Capture } from "./capture.ts";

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
  /** Nobody waits for it, so news of the sandbox is kept for the next command too. */
  isJob?: boolean;
  /** Standard output and error, interleaved. The bytes are only lent. */
  onOutput(bytes: Uint8Array): void;
}

export interface Exit {
  code: number;
  /** What the sandbox blocked, worded for the model. */
  blocked: string[];
}

export interface RunningCommand {
  /** Resolves when the shell exits, even if a child of it still holds the pipe. It never rejects. */
  exited: Promise<Exit>;
  /** Ends the whole process tree, and resolves when it has. */
  kill(): Promise<void>;
}

/** A command that the model started in the background. */
export interface Job extends RunningCommand {
  command: string;
  output: Capture;
  exit?: Exit;
  /** What in some of its output may be the sandbox's doing. */
  hints(output: string): string[];
}

/** Runs commands under one policy. Creating one starts nothing; disposing of it ends all that it started. */
export interface Sandbox extends AsyncDisposable {
  readonly shell: Shell;
  /** A job's id is its place here, counted from 1. */
  readonly jobs: Job[];
  /** Tries the back end the first time it is called. */
  status(): Promise<SandboxStatus>;
  /** The user may have changed the workspace since the last command. Called at the start of each turn. */
  refresh(): void;
  start(request: CommandRequest): Promise<RunningCommand>;
  /**
   * Call before Hubble itself writes a protected path. While a sandboxed process lives, one that appears is taken for
   * its doing and set aside, so this ends such processes if it has to.
   */
  beforeWrite(path: string): Promise<void>;
  /** Opens a port of the sandbox on the host's loopback, and resolves to its number there. */
  expose(port: number): Promise<number>;
  /** How long connections have waited for an answer so far. That time does not count towards a timeout. */
  waitedMs(): number;
}

export interface SandboxOptions {
  policy: Policy;
  /** The `shell` setting. */
  shell: string;
  /** Keys that Hubble holds. No variable with one of these values reaches a command. */
  secrets: string[];
  /** Puts a command's connection before the gate, and so perhaps the user. Resolves to a refusal's reason, or null. */
  checkConnection(host: string, port: number): Promise<string | null>;
  /** Tells the user that something was set aside. */
  warn?(message: string): void;
}

/** One way of running commands. The members that it shares with `Sandbox` mean the same. */
export interface Backend extends AsyncDisposable {
  start(request: CommandRequest): Promise<RunningCommand>;
  refresh?(): void;
  /** With no path, something unsandboxed is about to run. */
  beforeWrite?(path?: string): Promise<void>;
  /** Absent where commands share the host's loopback. */
  expose?(port: number): Promise<number>;
}

export type OpenBackend = (options: SandboxOptions, shell: ShellProgram) => Backend | Promise<Backend>;

export interface ShellProgram extends Shell {
  argv(command: string): [string, ...string[]];
}
