// Cuts a response's bytes into JSON values. Content types are often wrong, so the first character decides:
// `{` or `[` begins JSON, a value to a line or one in all, and anything else is server-sent events.

import { createParser } from "eventsource-parser";
import { parseJsonOr } from "../../text/json.ts";

interface Framer {
  feed(text: string): void;
  end(): void;
}

function eventFramer(onValue: (value: unknown) => void): Framer {
  const parser = createParser({
    onEvent({ event, data }) {
      const value = parseJsonOr(data, undefined);
      if (event === "error" && !data.includes('"error"')) onValue({ error: value ?? data });
      else if (value !== undefined) onValue(value);
      // Events that lack the blank line between them arrive as one.
      else if (data.includes("\n")) data.split("\n").forEach((line) => onValue(parseJsonOr(line, line)));
      else onValue(data);
    },
    // llama.cpp has sent errors in a field of that name.
    onError: ({ field, value = "" }) => field === "error" && onValue({ error: parseJsonOr(value, value) }),
  });
  return { feed: (text) => parser.feed(text), end: () => parser.feed("\n\n") };
}

function jsonFramer(onValue: (value: unknown) => void): Framer {
  let pending = "", isByLine = true;
  const emit = (value: unknown) => [value].flat().forEach(onValue);
  return {
    feed(text) {
      for (const [i, part] of text.split("\n").entries()) {
        if (i > 0 && isByLine && pending.trim()) {
          const value = parseJsonOr(pending, undefined);
          isByLine = value !== undefined;
          if (isByLine) pending = (emit(value), "");
        }
        pending += part;
      }
    },
    end: () => emit(parseJsonOr(pending, pending)),
  };
}

/** `onValue` gets each value, or the text of one that is not JSON. */
export function framer(onValue: (value: unknown) => void) {
  const decoder = new TextDecoder();
  let inner: Framer | undefined;
  return {
    feed(bytes: Uint8Array): void {
      let text = decoder.decode(bytes, { stream: true });
      if (!inner) text = text.trimStart();
      if (text) (inner ??= (/^[{[]/.test(text) ? jsonFramer : eventFramer)(onValue)).feed(text);
    },
    end: () => inner?.end(),
  };
}
