/** A thread's first `setTimeout` loads Node's timers, which takes 6 ms and 3.5 MB. This costs nothing. */
export function after(seconds: number, action: () => void): void {
  AbortSignal.timeout(Math.ceil(seconds * 1000)).addEventListener("abort", action);
}
