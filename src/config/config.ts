import type { Settings, SettingsLayer } from "./settings.ts";

/** The only names that are read from a `.env` file. */
export const ENV_NAMES = [
  "HUBBLE_API_KEY",
  "HUBBLE_BASE_URL",
  "HUBBLE_MODEL",
  "HUBBLE_ALLOWED_DOMAINS",
  "OPENAI_API_KEY",
  "OPENAI_BASE_URL",
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_BASE_URL",
  "GOOGLE_API_KEY",
  "GEMINI_API_KEY",
  "OPENROUTER_API_KEY",
  "GROQ_API_KEY",
  "MISTRAL_API_KEY",
  "DEEPSEEK_API_KEY",
  "OLLAMA_HOST",
  "TAVILY_API_KEY",
] as const;
export type EnvName = typeof ENV_NAMES[number];

/** One place that settings or variables came from. */
export interface Source {
  origin: "user" | "project" | "shell" | "flags";
  /** For messages: a file's path, `the environment` or `the command line`. */
  name: string;
  settings: SettingsLayer;
  env: Partial<Record<EnvName, string>>;
}

export interface Trust {
  /** `unneeded`: the project asks for nothing. `changed`: it was trusted with other content. */
  state: "unneeded" | "trusted" | "untrusted" | "changed";
  /** What trusting the project switches on, a line each. */
  grants: string[];
  /** A digest of that content, which is what the user approves. */
  digest: string;
}

/** Everything read from disk, the environment and the flags before a session starts. */
export interface Config {
  /** The state folder: `~/.hubble` or `HUBBLE_HOME`. */
  home: string;
  workspace: string;
  settings: Settings;
  env: Partial<Record<EnvName, string>>;
  /** What `settings` and `env` were merged from, weakest first. It tells which key came with which endpoint. */
  sources: Source[];
  trust: Trust;
  /** Whether the project's own hooks, servers, plugins and loosening settings apply. */
  trusted: boolean;
  /** What was skipped, and why. */
  warnings: string[];
}
