// What /proc tells the host about a sandbox, given the host's number for its first process.

function isLiving(stat: string): boolean {
  try {
    const text = Deno.readTextFileSync(stat), fields = text.slice(text.lastIndexOf(")") + 2).split(" ");
    const isExiting = Number(fields[6]) & 4, threads = Number(fields[17]);
    return !isExiting || threads > 1;
  } catch {
    return false;
  }
}

/** The sandbox's own numbers for all its other processes, or null if they cannot be listed. */
export function livingProcesses(pid: number): string[] | null {
  const proc = `/proc/${pid}/root/proc`;
  try {
    const names = Array.from(Deno.readDirSync(proc), ({ name }) => name);
    return names.filter((name) => Number(name) > 1 && isLiving(`${proc}/${name}/stat`));
  } catch {
    return null;
  }
}

/** Whether each of `paths` has a read-only mount on it. */
export function areMounted(pid: number, paths: string[]): boolean {
  const unescape = (path: string) => path.replace(/\\(\d{3})/g, (_, code) => String.fromCharCode(parseInt(code, 8)));
  try {
    const lines = Deno.readTextFileSync(`/proc/${pid}/mountinfo`).matchAll(/^(?:[^ ]+ ){4}([^ ]+) ro[, ]/gm);
    const mounted = new Set(Array.from(lines, (match) => unescape(match[1]!)));
    return paths.every((path) => mounted.has(path));
  } catch {
    return false;
  }
}
