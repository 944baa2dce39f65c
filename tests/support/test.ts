const works = (command, ...args) => {
  try {
    return new Deno.Command(command, { args, stdin: "null" }).outputSync().success;
  } catch {
    return false;
  }
};

// `ci` marks what CI installs: there, its absence fails the test instead of skipping it.
const NEEDS = {
  bwrap: { ci: true, has: () => works("bwrap", "--ro-bind", "/", "/", "--unshare-all", "--proc", "/proc", "true") },
  tmux: { ci: true, has: () => works("tmux", "-V") },
  sandbox: { ci: true, has: () => Deno.build.os === "darwin" || has("bwrap") },
  root: { has: () => Deno.uid() === 0 },
  "non-root": { has: () => Deno.uid() !== 0 },
  posix: { has: () => Deno.build.os !== "windows" },
  linux: { has: () => Deno.build.os === "linux" },
};
const known = new Map();

/** Whether this machine has something in the table above, or else a program of that name. */
export function has(need) {
  if (!known.has(need)) known.set(need, NEEDS[need]?.has() ?? works("sh", "-c", 'command -v "$0"', need));
  return known.get(need);
}

/** `test(name, fn)`, or `test(name, ["bwrap"], fn)` for one that is skipped, saying why, where a need is not met. */
export function test(name, needs, fn) {
  if (!fn) [needs, fn] = [[], needs];
  const missing = needs.filter((need) => !has(need));
  if (Deno.env.get("HUBBLE_TEST_NO_SKIP") && missing.some((need) => NEEDS[need]?.ci)) {
    return Deno.test(name, () => Promise.reject(new Error(`CI must provide: ${missing.join(", ")}`)));
  }
  if (missing.length) name += ` (needs ${missing.join(", ")})`;
  Deno.test({ name, fn, ignore: missing.length > 0, sanitizeOps: false, sanitizeResources: false });
}

/** Polls until `check` returns something truthy, and returns that. */
export async function until(check, what = String(check), ms = 30_000) {
  for (const end = Date.now() + ms; Date.now() < end; await new Promise((done) => setTimeout(done, 15))) {
    const value = await check();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${typeof what === "function" ? await what() : what}`);
}
