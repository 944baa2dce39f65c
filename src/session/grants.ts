import { join } from "node:path";
import type { Config } from "../config/config.ts";
import { LOCAL_SETTINGS } from "../config/project.ts";
import { messageOf } from "../protocol/errors.ts";
import type { Mode } from "../protocol/policy.ts";
import type { Confinement } from "./confinement.ts";

/** The allow rules that the user adds by answering questions. */
export class Grants {
  readonly #granted: { rule: string; mode: Mode }[] = [];
  readonly #unsaved: string[] = [];

  constructor(
    private readonly config: Config,
    private readonly place: Confinement,
    private readonly warn: (message: string) => void,
  ) {}

  add(rules: string[], scope: "session" | "project"): void {
    const { mode } = this.place.policy;
    this.#granted.push(...rules.map((rule) => ({ rule, mode })));
    if (scope === "project") this.#unsaved.push(...rules);
    this.setMode(mode);
  }

  /** An earlier "allow all edits" must not undo a later switch to `plan`. */
  setMode(mode: Mode): void {
    const granted = this.#granted.filter((grant) => mode !== "plan" || grant.mode === "plan").map(({ rule }) => rule);
    const rules = this.config.settings.permissions;
    this.place.policy = { ...this.place.policy, mode, rules: { ...rules, allow: [...rules.allow, ...granted] } };
  }

  /** Call it between commands: while one runs, the sandbox takes a new settings file for the command's work. */
  async save(): Promise<void> {
    const rules = this.#unsaved.splice(0);
    if (rules.length === 0) return;
    try {
      await this.place.sandbox.beforeWrite(join(this.config.workspace, LOCAL_SETTINGS));
      if (await (await import("../config/save.ts")).saveAllowRules(this.config, rules)) return;
      this.warn("The rule is saved, but later sessions will use it only once you run `hubble trust` here.");
    } catch (error) {
      this.warn(`The rule holds for this session only. ${messageOf(error)}`);
    }
  }
}
