const UNITS: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600 };

/** Seconds from now, for `12`, `1m30.5s`, a Unix time in seconds or milliseconds, or a date. */
function secondsUntil(value: string | null | undefined): number | undefined {
  if (!value) return undefined;
  const number = Number(value);
  const at = number > 1e12 ? number : number > 1e9 ? number * 1000 : undefined;
  if (number >= 0 && !at) return number;
  if (/^([\d.]+(ms|s|m|h))+$/.test(value)) {
    return [...value.matchAll(/([\d.]+)(ms|s|m|h)/g)].reduce((sum, [, n, unit]) => sum + Number(n) * UNITS[unit!]!, 0);
  }
  const ms = (at ?? Date.parse(value)) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms / 1000);
}

/** How many seconds a server asked to be left alone, if it did. */
export function requestedWait(status: number, headers: Headers, body: string): number | undefined {
  const ms = headers.get("retry-after-ms");
  const told = secondsUntil(ms && `${ms}ms`) ?? secondsUntil(headers.get("retry-after")) ??
    secondsUntil(/"retryDelay":\s*"([\d.]+s)"/.exec(body)?.[1]);
  if (told !== undefined || status !== 429) return told;
  // There is a reset for each limit, such as requests a day and tokens a minute. Only a spent one matters.
  const resets = [...headers].filter(([name]) => /ratelimit.*reset/.test(name)).flatMap(([name, value]) => {
    const seconds = secondsUntil(value);
    return seconds === undefined ? [] : [{ seconds, isSpent: headers.get(name.replace("reset", "remaining")) === "0" }];
  });
  const spent = resets.filter(({ isSpent }) => isSpent).map(({ seconds }) => seconds);
  if (spent.length) return Math.max(...spent);
  return resets.length ? Math.min(...resets.map(({ seconds }) => seconds)) : undefined;
}

export function duration(seconds: number): string {
  if (seconds < 120) return `${Number(seconds.toFixed(seconds < 10 ? 1 : 0))} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

export function sleep(seconds: number, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const stop = () => (clearTimeout(timer), reject(signal.reason));
    const timer = setTimeout(() => (signal.removeEventListener("abort", stop), resolve()), seconds * 1000);
    signal.addEventListener("abort", stop, { once: true });
  });
}
