import { type Persona, PERSONAS } from "../config/settings.ts";
import type { Mode } from "../protocol/policy.ts";
import { type Message, note, type UserMessage } from "../protocol/transcript.ts";
import { PERSONA_PROMPTS } from "./system_prompt.ts";

const PLAN_ON = "Plan mode is on: you can read and search, but change nothing. Investigate, then end with a plan.";
const PLAN_OFF = "Plan mode is off: you can make changes now.";
const NO_PERSONA = "Drop the role that you were given, and work as a coding agent again.";

const movedTo = (folder: string) => `The workspace is now ${folder}. Relative paths start there.`;

export interface Standing {
  mode: Mode;
  persona: Persona;
  workspace: string;
  appended?: string;
}

/** The system prompt never changes, so the model learns of a new mode, persona or folder from a note. This tracks what it knows. */
export class StandingNotes {
  readonly #told = new Map<string, string>([["mode", PLAN_OFF]]);

  constructor(private readonly system: string, messages: Message[]) {
    const first = PERSONAS.map((name) => PERSONA_PROMPTS[name]).find((text) => text && system.includes(text));
    this.#told.set("workspace", movedTo(system.match(/^Folder: (.*)/m)?.[1] ?? ""));
    this.#told.set("persona", first ?? NO_PERSONA);
    for (const message of messages) {
      if (message.role === "user" && message.topic) this.#told.set(message.topic, message.text);
    }
  }

  /** The notes that bring the model up to date. */
  due({ mode, persona, workspace, appended }: Standing): UserMessage[] {
    const wanted = {
      mode: mode === "plan" ? PLAN_ON : PLAN_OFF,
      persona: PERSONA_PROMPTS[persona] || NO_PERSONA,
      workspace: movedTo(workspace),
      ...appended && !this.system.includes(appended) && { appended },
    };
    const changed = Object.entries(wanted).filter(([topic, text]) => this.#told.get(topic) !== text);
    for (const [topic, text] of changed) this.#told.set(topic, text);
    return changed.map(([topic, text]) => ({ ...note(text), topic }));
  }
}
