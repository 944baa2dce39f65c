import { ModelError } from "./errors.ts";
import { duration } from "./waits.ts";

const RETRIES = 5;
/** These are slow or cost tokens each time. */
const FEWER_RETRIES = { timeout: 1, empty: 2 };
const LONGEST_WAIT = 90;

/**
 * How many seconds to wait before trying again, after `failures` earlier failures. Throws if that would be futile.
 * A server that never answered is wrong or not running; one that did may be restarting.
 */
export function retryDelay(error: ModelError, failures: number, hasAnswered: boolean, retries = RETRIES): number {
  const { fault, message, wait } = error;
  const passes = fault === "server" || fault === "rate-limit" || (fault === "connection" && hasAnswered);
  const allowed = fault === "timeout" || fault === "empty"
    ? Math.min(retries, FEWER_RETRIES[fault])
    : passes
    ? retries
    : 0;
  if (failures >= allowed) {
    throw allowed
      ? new ModelError(fault, `${message} Gave up after ${failures + 1} attempts.`, error.said, wait)
      : error;
  }
  if (wait !== undefined && wait > LONGEST_WAIT) {
    const time = new Date(Date.now() + wait * 1000).toTimeString().slice(0, 5);
    throw new ModelError(
      fault,
      `${message} It asks for a wait of ${duration(wait)}: try again at ${time}.`,
      error.said,
      wait,
    );
  }
  return wait ?? (fault === "empty" ? 0 : Math.min(30, 0.5 * 2 ** failures) * (0.75 + Math.random() / 4));
}
