// Commands as processes of the host. By itself this contains nothing: it only scrubs their environment and ends them.

import { commandEnvironment, type Environment } from "./environment.ts";
import { END_TREE, Janitor, newTag, systemShell, TAG } from "./process_tree.ts";
import type { Backend, CommandRequest, OpenBackend } from "./sandbox.ts";
import { spawn } from "./spawn.ts";

type Launch = (request: CommandRequest) => { argv: [string, ...string[]]; env: Environment };

function hasMembers(group: number): boolean {
  try {
    Deno.kill(-group, "SIGCONT");
    return true;
  } catch {
    return false;
  }
}

/** `isBusy` says whether a process of any command is alive. */
export function posixProcesses(cwd: string, launch: Launch): Backend & { isBusy(): boolean } {
  const family = newTag(), groups = new Set<number>();
  const janitor = new Janitor(`${END_TREE}end_tree ${family} $state`);
  let count = 0;
  // The number of an empty group may be given to another program, so it is soon forgotten.
  const report = () => {
    for (const group of groups) if (!hasMembers(group)) groups.delete(group);
    return janitor.tell([...groups].join(" "));
  };
  const timer = setInterval(report, 1000);
  Deno.unrefTimer(timer);
  return {
    isBusy: () => [...groups].some(hasMembers),
    start(request) {
      const { argv, env } = launch(request), tag = `${family}${++count}.`;
      // One pipe for both streams keeps them in order.
      const { pid, code } = spawn(
        ["/bin/sh", "-c", 'exec "$@" 2>&1', "sh", ...argv],
        { cwd, clearEnv: true, env: { ...env, PWD: cwd, [TAG]: tag } },
        request,
      );
      groups.add(pid);
      janitor.tell([...groups].join(" "));
      return Promise.resolve({
        exited: code.then((code) => ({ code, blocked: [] })).finally(report),
        kill: async () => void await systemShell(`${END_TREE}end_tree ${tag} ${groups.has(pid) ? pid : ""}`),
      });
    },
    async [Symbol.asyncDispose]() {
      clearInterval(timer);
      await report();
      await janitor[Symbol.asyncDispose]();
    },
  };
}

function windowsProcesses(cwd: string, launch: Launch): Backend {
  const running = new Set<number>();
  const taskkill = `${Deno.env.get("SystemRoot")}\\System32\\taskkill.exe`;
  const kill = async (pid: number) => {
    if (running.has(pid)) await new Deno.Command(taskkill, { args: ["/T", "/F", "/PID", `${pid}`] }).output();
  };
  return {
    start(request) {
      const { argv, env } = launch(request);
      const windowsRawArguments = /\bcmd\.exe$/i.test(argv[0]);
      const { pid, code } = spawn(argv, { cwd, clearEnv: true, env, windowsRawArguments }, request);
      running.add(pid);
      const exited = code.then((code) => ({ code, blocked: [] })).finally(() => running.delete(pid));
      return Promise.resolve({ exited, kill: () => kill(pid) });
    },
    [Symbol.asyncDispose]: async () => void await Promise.all([...running].map(kill)),
  };
}

export const open: OpenBackend = ({ policy, secrets }, shell) => {
  const env = commandEnvironment(secrets);
  const processes = Deno.build.os === "windows" ? windowsProcesses : posixProcesses;
  return processes(policy.workspace, ({ command }) => ({ argv: shell.argv(command), env }));
};
