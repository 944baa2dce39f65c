import { type AnyMessage, ndJsonStream, type Stream } from "@agentclientprotocol/sdk";
import { within } from "../../sandbox/spawn.ts";

const LAST_ANSWERS_MS = 5000;

/**
 * Messages on standard input and output. When the input ends, `onEnd` is called and the requests that are open get time
 * to be answered. The SDK by itself would drop them, and `echo REQUEST | hubble acp` would print nothing.
 */
export function stdioStream(onEnd: () => void): Stream {
  const { readable, writable } = ndJsonStream(Deno.stdout.writable, Deno.stdin.readable);
  const output = writable.getWriter(), open = new Map<unknown, PromiseWithResolvers<void>>();
  const watcher = new TransformStream<AnyMessage, AnyMessage>({
    transform(message, controller) {
      if ("method" in message && "id" in message) open.set(message.id, Promise.withResolvers());
      controller.enqueue(message);
    },
    async flush() {
      onEnd();
      await within(LAST_ANSWERS_MS, Promise.all(Array.from(open.values(), ({ promise }) => promise)));
    },
  });
  return {
    readable: readable.pipeThrough(watcher),
    writable: new WritableStream({
      async write(message) {
        await output.write(message);
        if ("method" in message) return;
        open.get(message.id)?.resolve();
        open.delete(message.id);
      },
    }),
  };
}
