// What the user has entered, in this and earlier sessions: one JSON string a line, so that several processes can append.

import { dirname } from "node:path";
import { writeTextFile } from "../../../platform/text_files.ts";
import { parseJsonOr } from "../../../text/json.ts";

const MAX_ENTRIES = 1000, MAX_SAVED_CHARS = 50_000;

export class History {
  #earlier: string[] | undefined;
  readonly #own: string[] = [];
  /** How far back the input line has gone, and the draft that it left. */
  #place = { back: 0, draft: "" };

  /** `toSave` gives an entry as it may be stored, or null if it may not. */
  constructor(private readonly path: string, private readonly toSave: (text: string) => string | null) {}

  /** Newest first, each once. */
  get entries(): string[] {
    this.#earlier ??= this.#load();
    return [...new Set([...this.#earlier, ...this.#own].reverse())];
  }

  add(text: string): void {
    this.#own.push(text);
    this.#place.back = 0;
    const saved = text.length <= MAX_SAVED_CHARS && this.toSave(text);
    if (!saved) return;
    try {
      Deno.mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      Deno.writeTextFileSync(this.path, `${JSON.stringify(saved)}\n`, { append: true, mode: 0o600 });
    } catch { /* A history that cannot be written is no reason to hold the message up. */ }
  }

  /** The entry before (-1) or after (1) the one shown, or undefined at either end. */
  step(step: 1 | -1, current: string): string | undefined {
    if (!current) this.#place.back = 0;
    const { entries } = this, back = this.#place.back - step;
    if (back < 0 || back > entries.length) return undefined;
    this.#place = { back, draft: this.#place.back === 0 ? current : this.#place.draft };
    return back === 0 ? this.#place.draft : entries[back - 1];
  }

  #load(): string[] {
    try {
      const all = Deno.readTextFileSync(this.path).split("\n"), lines = all.slice(-MAX_ENTRIES - 1);
      if (all.length > 2 * MAX_ENTRIES) writeTextFile(this.path, lines.join("\n"), 0o600);
      return lines.map((line) => parseJsonOr(line, null)).filter((entry) => typeof entry === "string");
    } catch {
      return [];
    }
  }
}
