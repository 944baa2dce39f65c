const EXIT_CODES: [Deno.Signal, number][] = Deno.build.os === "windows"
  ? [["SIGINT", 130], ["SIGBREAK", 143]]
  : [["SIGINT", 130], ["SIGTERM", 143], ["SIGHUP", 129]];

/** Calls `stop` with the exit code that a signal calls for. A second signal ends the process at once. */
export function onStopSignal(stop: (exitCode: number) => void): Disposable {
  const listeners = new DisposableStack();
  let firstAt: number | undefined;
  for (const [signal, code] of EXIT_CODES) {
    const listener = () => {
      // One Ctrl+C arrives twice when a launcher, such as npx, passes it on.
      if (firstAt !== undefined && performance.now() - firstAt > 250) Deno.exit(code);
      firstAt ??= performance.now();
      stop(code);
    };
    Deno.addSignalListener(signal, listener);
    listeners.defer(() => Deno.removeSignalListener(signal, listener));
  }
  return listeners;
}
