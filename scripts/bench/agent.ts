// What the benchmark must know of an agent, and that for Hubble.

import type { Call } from "./wire.ts";

export const KEY = "bench-key-0123456789", MODEL = "bench-model";

export interface Agent {
  name: string;
  bin: string;
  /** The arguments for one task with no questions asked. */
  headless(prompt: string): string[];
  /** What the screen shows once it takes keys. */
  ready: RegExp;
  /** Points it at the model on `origin`, writing under `home` if need be. Gives its environment variables. */
  connect(origin: string, place: { home: string; work: string }): Record<string, string>;
  shell(command: string): Call;
  files?: {
    read(path: string): Call;
    edit(path: string, before: string, after: string): Call;
  };
}

export const hubble = (bin: string): Agent => ({
  name: "Hubble",
  bin,
  // This mode leaves the sandbox on.
  headless: (prompt) => ["--print", prompt, "--yolo", "--output-format=json"],
  ready: /Ask Hubble/,
  connect: (origin) => ({
    HUBBLE_BASE_URL: `${origin}/v1`,
    HUBBLE_API_KEY: KEY,
    HUBBLE_MODEL: MODEL,
    HUBBLE_KEY_STORE: "file",
  }),
  shell: (command) => ({ name: "shell", args: { command } }),
  files: {
    read: (path) => ({ name: "read_file", args: { path } }),
    edit: (path, before, after) => ({ name: "edit_file", args: { path, old_string: before, new_string: after } }),
  },
});
