import type { EnvName } from "../config/config.ts";
import type { WireFormat } from "../protocol/model.ts";

export interface Preset {
  name: string;
  title: string;
  format: WireFormat;
  baseUrl: string;
  /** The variables that hold its key, and the one that moves its endpoint. */
  keyNames?: EnvName[];
  urlName?: EnvName;
  /** The model to start with. Without one, the server's list decides. */
  model?: string;
  /** Names that belong to this vendor. */
  family?: RegExp;
  /** A safe context window until its models have been listed. */
  window?: number;
  /** A path that needs the key, where the list of models does not. */
  keyCheck?: string;
  /** It needs no key, and Hubble looks for it on this machine. */
  local?: true;
}

/** With several keys in the environment, the first row wins. */
export const PRESETS: Preset[] = [
  {
    name: "anthropic",
    title: "Anthropic",
    format: "anthropic",
    baseUrl: "https://api.anthropic.com/v1",
    keyNames: ["ANTHROPIC_API_KEY"],
    urlName: "ANTHROPIC_BASE_URL",
    model: "claude-sonnet-5-6",
    family: /^claude-/,
    window: 200_000,
  },
  {
    name: "openai",
    title: "OpenAI",
    format: "responses",
    baseUrl: "https://api.openai.com/v1",
    keyNames: ["OPENAI_API_KEY"],
    urlName: "OPENAI_BASE_URL",
    model: "gpt-6.1-sol",
    family: /^(gpt-\d|o\d)/,
  },
  {
    name: "google",
    title: "Google Gemini",
    format: "gemini",
    baseUrl: "https://generativelanguage.googleapis.com/v1beta",
    keyNames: ["GOOGLE_API_KEY", "GEMINI_API_KEY"],
    model: "gemini-flash-latest",
    family: /^gemini-/,
    window: 1_000_000,
  },
  {
    name: "openrouter",
    title: "OpenRouter",
    format: "chat",
    baseUrl: "https://openrouter.ai/api/v1",
    keyNames: ["OPENROUTER_API_KEY"],
    model: "openrouter/auto",
    keyCheck: "/key",
  },
  {
    name: "groq",
    title: "Groq",
    format: "chat",
    baseUrl: "https://api.groq.com/openai/v1",
    keyNames: ["GROQ_API_KEY"],
    model: "openai/gpt-oss-120b",
  },
  {
    name: "mistral",
    title: "Mistral",
    format: "chat",
    baseUrl: "https://api.mistral.ai/v1",
    keyNames: ["MISTRAL_API_KEY"],
    model: "mistral-medium-latest",
    family: /^\w+stral-/,
  },
  {
    name: "deepseek",
    title: "DeepSeek",
    format: "chat",
    baseUrl: "https://api.deepseek.com/v1",
    keyNames: ["DEEPSEEK_API_KEY"],
    model: "deepseek-v4-pro",
    family: /^deepseek-[\w.-]+$/,
  },
  {
    name: "ollama",
    title: "Ollama",
    format: "ollama",
    baseUrl: "http://127.0.0.1:11434",
    urlName: "OLLAMA_HOST",
    local: true,
  },
  { name: "llama.cpp", title: "llama.cpp", format: "chat", baseUrl: "http://127.0.0.1:8080/v1", local: true },
  { name: "lmstudio", title: "LM Studio", format: "chat", baseUrl: "http://127.0.0.1:1234/v1", local: true },
  { name: "aihub", title: "AIHub (a third-party gateway)", format: "chat", baseUrl: "https://aihub.071129.xyz/v1" },
];

const ALIASES: Record<string, string> = {
  gemini: "google",
  llamacpp: "llama.cpp",
  "llama-cpp": "llama.cpp",
  "lm-studio": "lmstudio",
};

/** A provider's name as it is stored, however it was typed. */
export function providerName(typed: string): string {
  const name = typed.trim().toLowerCase();
  return Object.hasOwn(ALIASES, name) ? ALIASES[name]! : name;
}

export const presetNamed = (name: string) => PRESETS.find((preset) => preset.name === name);

/** The preset whose server a URL is on, whatever the user calls it. */
export function presetAt(baseUrl: string): Preset | undefined {
  const { host } = new URL(baseUrl);
  return PRESETS.find((preset) => !preset.local && preset.baseUrl.split("/")[2] === host);
}
