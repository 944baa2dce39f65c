export const MAX_NAMES = 300;
/** Below the size at which the pipeline would cut the middle out of a result. */
export const MAX_CHARS = 25_000;

/**
 * The first names in sorted order, out of any number. `accepts` is costly, so only a name that would be shown meets it.
 * That is why the rest are not counted: a count would include names that the model may not learn of.
 */
export class Shortlist {
  #names: string[] = [];
  #unchecked: string[] = [];

  constructor(private accepts: (name: string) => boolean) {}

  /** False once enough earlier names are known. */
  hasRoomFor(name: string): boolean {
    return this.#names.length <= MAX_NAMES || name < this.#names[MAX_NAMES]!;
  }

  offer(name: string): void {
    if (this.hasRoomFor(name) && this.#unchecked.push(name) >= MAX_NAMES * 10) this.names();
  }

  /** One more than can be shown, if there are that many. */
  names(): string[] {
    const accepted = new Set(this.#names);
    const sorted = this.#names.concat(this.#unchecked).sort().values();
    this.#names = sorted.filter((name) => accepted.has(name) || this.accepts(name)).take(MAX_NAMES + 1).toArray();
    this.#unchecked = [];
    return this.#names;
  }
}

/** As many of a shortlist's names as can be shown, and what to do if there are more. */
export function listing(names: string[], remedy: string): string {
  let room = MAX_CHARS;
  const lines = names.slice(0, MAX_NAMES).filter((name) => (room -= name.length + 1) > 0);
  if (lines.length < names.length) lines.push(`[Only the first ${lines.length} are shown. ${remedy}]`);
  return lines.join("\n");
}
