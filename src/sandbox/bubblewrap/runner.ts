// One running bubblewrap. Its first process is a small bash loop that starts each command's shell, since a new
// sandbox for each would take four times as long. Nothing inside can signal that process, and when it ends the
// kernel ends all the others.

import { join } from "node:path";
import { close } from "../egress/wire.ts";
import { END_TREE, quote, SYSTEM_PATH, TAG } from "../process_tree.ts";
import type { CommandRequest } from "../sandbox.ts";
import { follow, pump, within } from "../spawn.ts";
import { SEEN } from "./mounts.ts";
import { seccompFilter } from "./seccomp.ts";

/** Each holds a thread of Deno's small pool while it waits for output. */
const MAX_COMMANDS = 20;
const KILLED = 137;

/** A shell starts before its command is known, and waits for it on a pipe. */
const AWAIT_COMMAND = `IFS= read -rd '' BASH_EXECUTION_STRING; exec </dev/null; eval -- "$BASH_EXECUTION_STRING"`;

// `idle` freezes any process that slipped past the host's count. `set -m` gives each command a process group.
const LOOP = `${END_TREE}
exec 3>&1 2>/dev/null
[ $# = 0 ] || { (cd / && exec "$@") </dev/null >/dev/null 3>&- & helper=$!; }
set -m
echo "ready $helper"
while read -r order id slot; do
  case $order in
    idle) kill -STOP -1; kill -CONT $helper ;;
    start)
      { trap : HUP INT TERM
        ${TAG}=$id. "$BASH" -c ${quote(AWAIT_COMMAND)} bash <${SEEN.pipes}/$slot.in 2>&1 3>&-
        echo "exit $id $?" >&3
      } >${SEEN.pipes}/$slot.out &
      echo "group $id $!"; disown ;;
    end) { end_tree $id. $slot; echo "ended $id"; } </dev/null & disown ;;
  esac
done`;

interface Shell {
  id: number;
  slot: number;
  pipes: Promise<Deno.FsFile[]>;
  group: Promise<string | undefined>;
}

export interface Launch {
  bwrap: string;
  bash: string;
  args: string[];
  /** A program that lives as long as the sandbox. */
  helper: string[];
  /** An empty folder for this runner alone. */
  folder: string;
}

export class Runner implements AsyncDisposable {
  /** The host's number for the first process. */
  pid = 0;
  isAlive = true;
  #child: Deno.ChildProcess;
  #orders: WritableStreamDefaultWriter<Uint8Array>;
  #awaited = new Map<string, (value?: string) => void>();
  #gone: Promise<unknown>;
  #pipes: string;
  #helper?: string;
  #freeSlots: number[] = [];
  #slots = 0;
  #ids = 0;
  #running = 0;
  #spare?: Promise<Shell>;

  /** Throws what bubblewrap said if it does not start. */
  static async start(launch: Launch): Promise<Runner> {
    const runner = new Runner(launch), complaint = new Response(runner.#child.stderr).text();
    const [pid, helper] = await Promise.all([runner.#hear('"child-pid":'), runner.#hear("ready")]);
    if (helper === undefined) throw new Error((await complaint).trim() || "it ended without a word");
    runner.pid = parseInt(pid!);
    runner.#helper = helper;
    runner.isBusy();
    return runner;
  }

  private constructor({ bwrap, bash, args, helper, folder }: Launch) {
    Deno.mkdirSync(this.#pipes = join(folder, "pipes"));
    Deno.writeTextFileSync(join(this.#pipes, "runner"), LOOP);
    const all = [
      ...["--unshare-all", "--as-pid-1", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
      ...[...args, "--ro-bind", this.#pipes, SEEN.pipes, "--remount-ro", "/"],
    ];
    Deno.writeTextFileSync(join(folder, "args"), `${all.join("\0")}\0`);
    Deno.writeFileSync(join(folder, "filter"), seccompFilter());
    const redirected = 'exec "$@" 3<args 4<filter 5>&1', fds = ["--args", "3", "--seccomp", "4", "--info-fd", "5"];
    this.#child = new Deno.Command("/bin/sh", {
      args: ["-c", redirected, "sh", bwrap, ...fds, bash, `${SEEN.pipes}/runner`, ...helper],
      ...{ cwd: folder, clearEnv: true, detached: true, stdin: "piped", stdout: "piped", stderr: "piped" },
    }).spawn();
    this.#orders = this.#child.stdin.getWriter();
    this.#gone = Promise.allSettled([this.#listen(), this.#child.status]).then(() => {
      this.isAlive = false;
      for (const resolve of this.#awaited.values()) resolve();
    });
  }

  async run(request: CommandRequest): Promise<{ code: Promise<number>; kill(): Promise<void> }> {
    const spare = this.#spare;
    this.#spare = undefined;
    this.#running++;
    const { id, slot, pipes, group } = await (spare ?? this.#newShell()).catch((error) => {
      this.#running--;
      throw error;
    });
    const [input, output] = await pipes, heard = this.#hear(`exit ${id}`), closed = Promise.withResolvers<void>();
    (async () => {
      const bytes = new TextEncoder().encode(request.command);
      for (let done = 0; done < bytes.length;) done += await input!.write(bytes.subarray(done));
    })().catch(() => {}).finally(() => close(input!));
    // A command that kills the process waiting for it leaves only the closing of its pipe to go by.
    const status = Promise.race([heard, closed.promise.then(() => within(1000, heard))]);
    const code = follow(request, status.then((code) => Number(code ?? KILLED)), async (onBytes) => {
      const buffer = new Uint8Array(65536);
      for (let size; (size = await output!.read(buffer).catch(() => null));) onBytes(buffer.subarray(0, size));
      close(output!);
      this.#freeSlots.push(slot);
      closed.resolve();
    }).finally(() => {
      this.#running--;
      this.isBusy();
    });
    return {
      code,
      kill: async () => {
        const ended = this.#hear(`ended ${id}`);
        this.#order(`end ${id} ${await group}`);
        // If the polite way has not worked, the whole sandbox goes.
        if (await within(3000, Promise.all([ended, code])) === undefined) await this[Symbol.asyncDispose]();
      },
    };
  }

  /** Whether any command's process is alive. Finding none, it starts the next shell, which nothing can then reach. */
  isBusy(): boolean {
    if (this.#spare || !this.isAlive) return false;
    if (this.#running > 0 || this.#processes().some((pid) => pid !== this.#helper)) return true;
    this.#order("idle");
    (this.#spare = this.#newShell()).catch(() => {});
    return false;
  }

  /** A command can end the helper. */
  get hasHelper(): boolean {
    return !this.#helper || this.#isLiving(this.#helper);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    try {
      if (this.isAlive) Deno.kill(this.pid, "SIGKILL");
    } catch { /* It has just ended. */ }
    await this.#gone;
    await this.#orders.close().catch(() => {});
    await this.#spare?.then(async ({ pipes }) => (await pipes).forEach(close)).catch(() => {});
    this.#spare = undefined;
  }

  #processes(): string[] {
    try {
      const names = Array.from(Deno.readDirSync(`/proc/${this.pid}/root/proc`), ({ name }) => name);
      return names.filter((name) => Number(name) > 1 && (name === this.#helper || this.#isLiving(name)));
    } catch {
      return ["unknown"];
    }
  }

  #isLiving(pid: string): boolean {
    try {
      const stat = Deno.readTextFileSync(`/proc/${this.pid}/root/proc/${pid}/stat`);
      const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" "), isExiting = Number(fields[6]) & 4;
      return !isExiting || Number(fields[17]) > 1;
    } catch {
      return false;
    }
  }

  async #newShell(): Promise<Shell> {
    const isNew = this.#freeSlots.length === 0;
    if (isNew && this.#slots === MAX_COMMANDS) {
      throw new Error(`${MAX_COMMANDS} commands are still running, which is the limit. Stop a job first.`);
    }
    const slot = this.#freeSlots.pop() ?? this.#slots++, id = ++this.#ids;
    const [input, output] = ["in", "out"].map((end) => join(this.#pipes, `${slot}.${end}`)) as [string, string];
    if (isNew) {
      await new Deno.Command("/bin/sh", {
        args: ["-c", 'mkfifo "$@"', "sh", input, output],
        env: { PATH: SYSTEM_PATH },
      }).output();
    }
    const group = this.#hear(`group ${id}`);
    this.#order(`start ${id} ${slot}`);
    const pipes = Promise.all([Deno.open(input, { write: true }), Deno.open(output, { read: true })]);
    // Opening a pipe waits for its other end. If that never comes, stand in for it.
    within(5000, Promise.race([pipes, this.#hear(`opened ${id}`)])).then((opened) => {
      this.#awaited.delete(`opened ${id}`);
      if (opened) return;
      const standIns = [input, output].map((path) => Deno.openSync(path, { read: true, write: true }));
      return pipes.finally(() => standIns.forEach(close));
    }).catch(() => {});
    return { id, slot, pipes, group };
  }

  #order(line: string): void {
    this.#orders.write(new TextEncoder().encode(`${line}\n`)).catch(() => {});
  }

  /** What follows `start` in the runner's next line that begins so, or undefined if it ends first. */
  #hear(start: string): Promise<string | undefined> {
    return new Promise((resolve) => this.isAlive ? this.#awaited.set(start, resolve) : resolve(undefined));
  }

  /** Commands can write these lines too. They can only mislead the host about themselves. */
  #listen(): Promise<void> {
    const decoder = new TextDecoder();
    let rest = "";
    return pump(this.#child.stdout, (bytes) => {
      const lines = (rest + decoder.decode(bytes)).split("\n");
      rest = lines.pop()!.slice(-200);
      for (const line of lines) {
        const [, start = "", value = ""] = line.match(/("child-pid":|ready|^\w+ \d+) ?(\d*)/) ?? [];
        this.#awaited.get(start)?.(value);
        this.#awaited.delete(start);
      }
    });
  }
}
