import type { Config } from "../config/config.ts";
import { isSecretName } from "../config/mask.ts";

/** A shorter "key" is a local server's placeholder, and an ordinary word that must not vanish from source files. */
const SHORTEST_KEY = 11;

/** The keys that Hubble holds, so that none reaches a model, a command, a transcript or the audit log. */
export class Secrets {
  readonly values: string[] = [];

  constructor(config: Config) {
    for (const { settings, env } of config.sources) {
      this.add(settings.api_key);
      for (const [name, value] of Object.entries(env)) if (isSecretName(name)) this.add(value);
    }
    for (const name of ["GITHUB_TOKEN", "GH_TOKEN"]) this.add(Deno.env.get(name));
  }

  add(value: string | undefined): void {
    if (value && value.length >= SHORTEST_KEY && !this.values.includes(value)) this.values.push(value);
  }

  redact(text: string): string {
    return this.values.reduce((rest, value) => rest.replaceAll(value, "[redacted key]"), text);
  }

  /** A value as JSON that is fit to store. */
  json(value: unknown): string {
    return this.redact(JSON.stringify(value));
  }
}
