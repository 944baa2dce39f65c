// The processes that the benchmark has started. It has a PID namespace to itself, so they are all that /proc shows,
// besides this one and the shell that is process 1.

const TICK_MS = 10, PAGE_MB = 4096 / 2 ** 20, SAMPLE_MS = 10;
/** A process that has forked but not yet run a program shows its parent's memory as its own. */
const FORKED_ONLY = 0x40;

/** What that shell is called. */
export const INIT_NAME = "hubble-bench-init";

function all() {
  // Anywhere else, /proc shows processes that are not the benchmark's to count or to end.
  if (!Deno.readTextFileSync("/proc/1/cmdline").split("\0").includes(INIT_NAME)) {
    throw new Error("Use `deno task bench`.");
  }
  return [...Deno.readDirSync("/proc")].map(({ name }) => Number(name)).filter(Boolean).flatMap((pid) => {
    try {
      const fields = Deno.readTextFileSync(`/proc/${pid}/stat`).split(") ").at(-1)!.split(" ");
      // Numbered as in proc(5).
      const field = (number: number) => Number(fields[number - 3]), isStarted = pid !== 1 && pid !== Deno.pid;
      const ticks = (isStarted ? field(14) + field(15) : 0) + field(16) + field(17);
      return [{ pid, isStarted, ticks, pages: isStarted && !(field(9) & FORKED_ONLY) ? field(24) : 0 }];
    } catch {
      return []; // It ended meanwhile.
    }
  });
}

/** The CPU time that they have used so far, those that have ended included. */
export const cpuMs = (): number => all().reduce((sum, { ticks }) => sum + ticks * TICK_MS, 0);

export const memoryMb = (): number => all().reduce((sum, { pages }) => sum + pages * PAGE_MB, 0);

/** The most memory that they hold during some work. Sampling costs time, so time short work in another run. */
export async function peakMb(work: () => Promise<unknown>): Promise<number> {
  let peak = 0;
  const timer = setInterval(() => peak = Math.max(peak, memoryMb()), SAMPLE_MS);
  await work().finally(() => clearInterval(timer));
  return peak;
}

/** Ends what an agent has left running, which would be charged to the next. */
export function endLeftovers(): void {
  for (const { pid } of all().filter(({ isStarted }) => isStarted)) {
    try {
      Deno.kill(pid, "SIGKILL");
    } catch { /* It ended meanwhile. */ }
  }
}
