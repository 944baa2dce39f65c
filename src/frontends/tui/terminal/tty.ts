// The terminal device: its modes, its keys, and lending it to another program.

import { type Key, KeyDecoder } from "./keys.ts";
import { IS_DUMB, IS_PLAIN } from "./style.ts";

/** Bracketed paste, and the keyboard protocol that tells Shift+Enter from Enter. */
const MODES_ON = IS_DUMB ? "" : "\x1b[?2004h\x1b[>1u";
const MODES_OFF = IS_DUMB ? "" : "\x1b[<u\x1b[?2004l\x1b[?25h";
const ASK_FOR_REPORT = "\x1b[5n";
const ESCAPE_WAIT_MS = 20;
/** For a terminal that has never answered, and for one that has. */
const REPORT_WAIT_MS = { unknown: 300, known: 3000 };

export interface TtyListener {
  keys(keys: Key[]): void;
  /** The terminal has gone. */
  closed(): void;
}

function setRaw(isRaw: boolean): void {
  try {
    Deno.stdin.setRaw(isRaw);
  } catch { /* The terminal has gone, which the reader reports. */ }
}

export class Tty {
  readonly #encoder = new TextEncoder();
  #isRaw = false;
  #answers: boolean | undefined = IS_DUMB ? false : undefined;
  readonly #awaitingReport: (() => void)[] = [];
  /** While it is set, no new read starts. */
  #lent: Promise<unknown> | null = null;

  constructor(private readonly listener: TtyListener) {
    this.take();
    this.#read().catch(() => {}).then(() => listener.closed());
  }

  get size(): { columns: number; rows: number } {
    try {
      const { columns, rows } = Deno.consoleSize();
      return { columns: columns || 80, rows: rows || 24 };
    } catch {
      return { columns: 80, rows: 24 };
    }
  }

  write(text: string): void {
    const bytes = this.#encoder.encode(text);
    try {
      for (let done = 0; done < bytes.length;) done += Deno.stdout.writeSync(bytes.subarray(done));
    } catch { /* As in `setRaw`. */ }
  }

  take(): void {
    // Also after a stop from outside, when the shell has put its own modes back.
    setRaw(true);
    if (!this.#isRaw) this.write(MODES_ON);
    this.#isRaw = true;
  }

  release(): void {
    if (!this.#isRaw) return;
    this.#isRaw = false;
    this.write(MODES_OFF);
    setRaw(false);
  }

  /** Calls back once every key that was pressed before now has arrived: the terminal's report queues behind them. */
  afterTypedKeys(then: () => void): void {
    if (this.#answers === false) return then();
    const timer = setTimeout(() => {
      this.#answers ??= false;
      this.#awaitingReport.shift()?.();
    }, REPORT_WAIT_MS[this.#answers ? "known" : "unknown"]);
    this.#awaitingReport.push(() => (clearTimeout(timer), then()));
    this.write(ASK_FOR_REPORT);
  }

  /** A read cannot be cancelled, and would steal the other program's first key. So a report is made to end it. */
  async lend<T>(use: () => Promise<T>): Promise<T> {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#lent = promise;
    try {
      await new Promise<void>((done) => this.afterTypedKeys(done));
      this.release();
      return await use();
    } finally {
      this.take();
      this.#lent = null;
      resolve();
    }
  }

  async #read(): Promise<void> {
    const buffer = new Uint8Array(64 * 1024), utf8 = new TextDecoder(), decoder = new KeyDecoder();
    const began = performance.now();
    let escape: ReturnType<typeof setTimeout> | undefined;
    for (let count, isFirst = true; (count = await Deno.stdin.read(buffer)) !== null; isFirst = false) {
      clearTimeout(escape);
      const keys = decoder.push(utf8.decode(buffer.subarray(0, count), { stream: true }));
      // Enter arrives as a line feed if it was pressed before raw mode began, and from a terminal that sends whole lines.
      const isCooked = IS_PLAIN || (isFirst && performance.now() - began < 500);
      this.#deliver(keys.map((key) => isCooked && key.name === "ctrl+j" ? { ...key, name: "enter" } : key));
      if (decoder.isUndecided) escape = setTimeout(() => this.#deliver(decoder.settle()), ESCAPE_WAIT_MS);
      if (this.#awaitingReport.length === 0) await this.#lent;
    }
  }

  #deliver(keys: Key[]): void {
    const report = keys.findIndex((key) => key.name === "report");
    if (report < 0) return this.listener.keys(keys);
    this.listener.keys(keys.slice(0, report));
    this.#answers = true;
    this.#awaitingReport.shift()?.();
    this.#deliver(keys.slice(report + 1));
  }
}
