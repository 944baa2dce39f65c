// An agent in a real terminal. Tmux is driven in control mode, so that a look at the screen starts no process.

import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { quote } from "../../src/text/shell_word.ts";
import type { Desk } from "./desk.ts";
import type { Model } from "./model.ts";
import { endLeftovers } from "./processes.ts";
import { elapsed } from "./rounds.ts";

const WAIT_MS = 30_000, LOOK_MS = 2;

export class Pane implements AsyncDisposable {
  readonly #tmux: Deno.ChildProcess;
  readonly #input: WritableStreamDefaultWriter<Uint8Array>;
  readonly #lines: AsyncIterator<string>;

  private constructor(private readonly desk: Desk, model: Model) {
    const server = ["-u", "-f", "/dev/null", "-S", join(desk.tmp, crypto.randomUUID().slice(0, 8))];
    const args = [...server, "-C", "new-session", "-f", "no-output", "-x", "120", "-y", "40", "cat"];
    this.#tmux = new Deno.Command("tmux", { ...desk.options(model), args, stdin: "piped", stdout: "piped" }).spawn();
    this.#input = this.#tmux.stdin.getWriter();
    this.#lines = createInterface(Readable.from(this.#tmux.stdout))[Symbol.asyncIterator]();
  }

  static async open(desk: Desk, model: Model): Promise<Pane> {
    const pane = new Pane(desk, model);
    await pane.#reply();
    return pane;
  }

  /** Leaves as a user would, since an agent that was killed may start differently next time. */
  async [Symbol.asyncDispose](): Promise<void> {
    for (let tries = 0; tries < 20 && (await this.#ask("list-windows")).includes("\n"); tries++) {
      await this.#ask("send-keys", "C-c");
      await sleep(200);
    }
    await this.#input.close();
    await this.#tmux.status;
    endLeftovers();
  }

  /** Starts the agent, and gives the milliseconds until its prompt shows. */
  start(): Promise<number> {
    // With more than one word tmux runs the command without a shell.
    return this.#timed(["new-window", "env", this.desk.agent.bin], this.desk.agent.ready);
  }

  /** Types text, and gives the milliseconds until the screen shows `effect`. */
  type(text: string, effect: RegExp): Promise<number> {
    return this.#timed(["send-keys", "-l", text], effect);
  }

  #timed(command: string[], effect: RegExp): Promise<number> {
    const deadline = performance.now() + WAIT_MS;
    return elapsed(async () => {
      await this.#ask(...command);
      for (let screen; !effect.test(screen = await this.#ask("capture-pane", "-p")); await sleep(LOOK_MS)) {
        if (performance.now() > deadline) throw new Error(`${this.desk.agent.name} never showed ${effect}:\n${screen}`);
      }
    });
  }

  async #ask(...command: string[]): Promise<string> {
    await this.#input.write(new TextEncoder().encode(`${command.map(quote).join(" ")}\n`));
    return await this.#reply();
  }

  /** The lines between `%begin` and `%end`. Those outside are notices. */
  async #reply(): Promise<string> {
    let lines: string[] = [];
    for (let line; !(line = await this.#lines.next()).done;) {
      if (line.value.startsWith("%end ")) return lines.join("\n");
      if (line.value.startsWith("%error ")) break;
      lines = line.value.startsWith("%begin ") ? [] : [...lines, line.value];
    }
    throw new Error(`tmux failed: ${lines.join("\n")}`);
  }
}
