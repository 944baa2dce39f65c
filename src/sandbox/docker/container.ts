// One container, which lives until Hubble closes its input or dies.

import { quote } from "../../text/shell_word.ts";
import { END_TREE, Janitor, newTag, TAG } from "../process_tree.ts";
import type { CommandRequest } from "../sandbox.ts";
import { CONTAINER_SHELL } from "../shells.ts";
import { spawn, within } from "../spawn.ts";

export async function dockerOutput(docker: string, args: string[]): Promise<string> {
  const { success, stdout, stderr } = await new Deno.Command(docker, { args }).output();
  if (!success) throw new Error(new TextDecoder().decode(stderr).trim());
  return new TextDecoder().decode(stdout);
}

export class Container implements AsyncDisposable {
  isAlive = true;
  readonly #name = `hubble-${crypto.randomUUID().slice(0, 13)}`;
  #child: Deno.ChildProcess;
  #janitor?: Janitor;
  #running = 0;
  /** The processes that it started with. */
  #own: string[] = [];

  /** `helper` is a program that lives as long as the container. Throws what Docker said if it does not start. */
  static async start(docker: string, args: string[], image: string, helper: string[]): Promise<Container> {
    const container = new Container(docker, args, image, helper);
    const complaint = new Response(container.#child.stderr).text(), reader = container.#child.stdout.getReader();
    if (!(await reader.read()).done) {
      reader.cancel();
      container.#own = await container.#processes() ?? [];
      return container;
    }
    await container[Symbol.asyncDispose]();
    throw new Error((await complaint).trim().split("\n").slice(-4).join(" "));
  }

  private constructor(private readonly docker: string, args: string[], image: string, helper: string[]) {
    const script = '{ cd / && exec "$@" >/dev/null 2>&1; } & echo ready; read -r _';
    // A command could keep the container from noticing that its input has closed.
    if (Deno.build.os !== "windows") this.#janitor = new Janitor(`${quote(docker)} rm --force --volumes ${this.#name}`);
    this.#child = new Deno.Command(docker, {
      args: [
        ...["run", "--interactive", "--rm", `--name=${this.#name}`, "--label=hubble", "--log-driver=none", ...args],
        ...["--entrypoint=sh", "--", image, "-c", helper.length ? script : "echo ready; read -r _", "sh", ...helper],
      ],
      ...{ stdin: "piped", stdout: "piped", stderr: "piped", detached: Deno.build.os !== "windows" },
    }).spawn();
    this.#child.status.then(() => this.isAlive = false);
  }

  run(request: CommandRequest): { code: Promise<number>; kill(): Promise<void> } {
    const tag = newTag(), argv = CONTAINER_SHELL.argv(request.command);
    const { code } = spawn([this.docker, "exec", `--env=${TAG}=${tag}`, this.#name, ...argv], {}, request);
    this.#running++;
    return {
      code: code.finally(() => this.#running--),
      kill: async () => {
        await dockerOutput(this.docker, ["exec", this.#name, "sh", "-c", `${END_TREE}end_tree ${tag}`]).catch(() => {});
        if (await within(3000, code) === undefined) await this[Symbol.asyncDispose]();
      },
    };
  }

  get isRunning(): boolean {
    return this.#running > 0;
  }

  /** Whether any command's process is alive. With no command running, it must ask the daemon. */
  async isBusy(): Promise<boolean> {
    if (this.isRunning) return true;
    return (await this.#processes())?.some((pid) => !this.#own.includes(pid)) ?? this.isAlive;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await (this.#janitor?.[Symbol.asyncDispose]() ??
      dockerOutput(this.docker, ["rm", "--force", "--volumes", this.#name]).catch(() => {}));
    await this.#child.stdin.close().catch(() => {});
    await this.#child.status;
  }

  async #processes(): Promise<string[] | undefined> {
    const table = await dockerOutput(this.docker, ["top", this.#name]).catch(() => undefined);
    const [titles = [], ...rows] = table?.trim().split("\n").map((line) => line.trim().split(/\s+/)) ?? [];
    return table ? rows.map((row) => row[titles.indexOf("PID")]!) : undefined;
  }
}
