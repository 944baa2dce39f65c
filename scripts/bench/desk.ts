// An agent with a home and a workspace, and its headless runs there.

import { join } from "node:path";
import type { Agent } from "./agent.ts";
import { ANSWER, Model, playing, type Script, type Seen, type Step } from "./model.ts";
import { cpuMs, endLeftovers } from "./processes.ts";
import { output, write } from "./workspaces.ts";

export const PATIENCE_MS = 300_000;

export interface Run {
  /** From the start of the process to its first request, and to its end. */
  firstMs: number;
  wallMs: number;
  cpuMs: number;
  steps: number[];
}

export class Desk {
  readonly home: string;
  readonly tmp: string;

  constructor(readonly agent: Agent, readonly folder: string, readonly work: string) {
    [this.home, this.tmp] = [join(folder, "home"), join(folder, "tmp")];
    for (const path of [this.home, this.tmp]) Deno.mkdirSync(path, { recursive: true });
  }

  /** Hubble's state folder. */
  get state(): string {
    return join(this.home, ".hubble");
  }

  settings(value: object): this {
    write(join(this.state, "settings.json"), value);
    return this;
  }

  /** How to start the agent here, with nothing of the user's environment but its PATH. */
  options(model?: Model) {
    const system = { PATH: Deno.env.get("PATH")!, SHELL: "/bin/bash", LANG: "C.UTF-8", TERM: "xterm-256color" };
    const own = this.agent.connect(model?.origin ?? "http://model.invalid", this);
    return { cwd: this.work, clearEnv: true, env: { ...system, HOME: this.home, TMPDIR: this.tmp, ...own } };
  }

  /** Runs a subcommand, and gives what it printed. */
  command(...args: string[]): string {
    return output(this.agent.bin, { ...this.options(), args });
  }

  version(): string | undefined {
    return this.command("--version").match(/\d+(\.\d+)+/)?.[0];
  }

  /** One task in which the model takes these steps. */
  async play(steps: Step[], { args, watch }: { args?: string[]; watch?: (request: Seen) => void } = {}): Promise<Run> {
    const run = await this.run(playing(steps, watch), args);
    if (run.steps.length !== steps.length) throw new Error(`${this.agent.name} took ${run.steps.length} steps.`);
    return run;
  }

  async run(script: Script, more: string[] = []): Promise<Run> {
    await using model = new Model(script);
    const args = [...this.agent.headless("Carry out the task."), ...more], signal = AbortSignal.timeout(PATIENCE_MS);
    const options = { ...this.options(model), args, signal, stdin: "null", stdout: "piped", stderr: "piped" } as const;
    const cpuBefore = cpuMs(), began = performance.now();
    const child = new Deno.Command(this.agent.bin, options).spawn();
    const printed = Promise.all([child.stdout.text(), child.stderr.text()]), { code } = await child.status;
    const wallMs = performance.now() - began, cpu = cpuMs() - cpuBefore;
    endLeftovers();
    model.check();
    const [stdout, stderr] = await printed;
    if (code !== 0 || !stdout.includes(ANSWER)) {
      throw new Error(`${this.agent.name} gave no answer (exit ${code}): ${stdout.slice(-500)} ${stderr.slice(-500)}`);
    }
    return { firstMs: model.arrivals[0]! - began, wallMs, cpuMs: cpu, steps: model.steps };
  }
}
