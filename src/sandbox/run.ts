// Runs a command to its end or as a job, and words what happened for the model.

import type { Policy } from "../protocol/policy.ts";
import { Capture, liveOutput } from "./capture.ts";
import { sandboxHints } from "./hints.ts";
import type { CommandRequest, Job, Sandbox } from "./sandbox.ts";
import { within } from "./spawn.ts";

export interface Run extends Pick<CommandRequest, "command" | "access"> {
  floodPath: string;
  sandbox: Sandbox;
  policy: Policy;
  signal: AbortSignal;
}

interface Report {
  text: string;
  isError: boolean;
}

/** Long enough to see a server fail at once, or print its address. */
const JOB_START_SECONDS = 0.4;

/** Waits for the exit, for the time to run out, or for the turn to be cancelled. */
export async function waitFor(exited: Promise<unknown>, seconds: number, sandbox: Sandbox, signal: AbortSignal) {
  const { promise, resolve } = Promise.withResolvers<"exited" | "interrupted">();
  const interrupt = () => resolve("interrupted"), clock = () => performance.now() - sandbox.waitedMs();
  exited.then(() => resolve("exited"));
  if (signal.aborted) interrupt();
  signal.addEventListener("abort", interrupt);
  const deadline = clock() + seconds * 1000;
  let outcome;
  do outcome = await within(Math.max(deadline - clock(), 20), promise); while (!outcome && clock() < deadline);
  signal.removeEventListener("abort", interrupt);
  return outcome ?? "timed out";
}

function describe(output: string, notes: string[]): string {
  return [output.trimEnd(), ...notes.map((note) => `[${note}]`)].filter(Boolean).join("\n") || "(no output)";
}

async function hinter({ access, sandbox, policy }: Run): Promise<Job["hints"]> {
  const isSandboxed = access !== "host" && (await sandbox.status()).backend !== "none";
  return (output) => isSandboxed ? sandboxHints(output, policy) : [];
}

export async function runToEnd(run: Run, seconds: number, onText: (text: string) => void): Promise<Report> {
  const { command, access, sandbox, signal } = run;
  const capture = new Capture(run.floodPath), live = liveOutput(onText);
  signal.throwIfAborted();
  const running = await sandbox.start({
    command,
    access,
    onOutput(bytes) {
      capture.write(bytes);
      live.write(bytes);
    },
  });
  const outcome = await waitFor(running.exited, seconds, sandbox, signal);
  if (outcome !== "exited") await running.kill();
  const { code, blocked } = await running.exited, output = capture.take();
  live.flush();
  const ending = {
    "exited": code === 0 ? [] : [`Exit code ${code}`],
    "interrupted": ["Interrupted by the user"],
    "timed out": [`Timed out after ${seconds} s and was stopped. Give a longer timeout, or use background: true.`],
  }[outcome];
  // A search that finds the words of an error has not been blocked.
  const hints = access === "read-only" && code === 0 ? [] : (await hinter(run))(output);
  const notes = [...blocked, ...hints, ...ending];
  return { text: describe(output, notes), isError: ending.length > 0 };
}

export async function startJob(run: Run): Promise<Report> {
  const { command, access, sandbox } = run, output = new Capture(run.floodPath);
  const running = await sandbox.start({ command, access, isJob: true, onOutput: (bytes) => output.write(bytes) });
  const job: Job = { ...running, command, output, hints: await hinter(run) };
  running.exited.then((exit) => job.exit = exit);
  const id = sandbox.jobs.push(job);
  await waitFor(job.exited, JOB_START_SECONDS, sandbox, run.signal);
  return jobReport(job, id);
}

/** What a job has printed since it was last read, and how it stands. */
export function jobReport(job: Job, id: number, wasStopped = false): Report {
  const output = job.output.take(), { exit } = job;
  const state = wasStopped ? "was stopped" : exit ? `exited with code ${exit.code}` : "is running";
  const notes = [...exit?.blocked ?? [], ...job.hints(output), `Job ${id} ${state}`];
  return { text: describe(output, notes), isError: !wasStopped && Boolean(exit?.code) };
}
