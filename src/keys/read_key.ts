// A key on a command line would be seen by other users and kept in the shell's history, so it comes from standard input.

import { printError } from "../platform/stdio.ts";
import { UserError } from "../protocol/errors.ts";

const MAX_KEY_CHARS = 16 * 1024;

/** At a terminal, asks for a line and does not show it. From a pipe or file, reads to the end. */
export async function readKey(question: string): Promise<string> {
  const isTerminal = Deno.stdin.isTerminal(), decoder = new TextDecoder(), buffer = new Uint8Array(4096);
  if (isTerminal) Deno.stdin.setRaw(true);
  try {
    if (isTerminal) Deno.stderr.writeSync(new TextEncoder().encode(`${question} `));
    else printError("Reading the key from standard input.");
    let key = "";
    for (let count; (count = await Deno.stdin.read(buffer)) !== null;) {
      for (const char of decoder.decode(buffer.subarray(0, count), { stream: true })) {
        if (!isTerminal) key += char;
        else if (char === "\r" || char === "\n" || char === "\x04") return key;
        else if (char === "\x03") throw new UserError("Interrupted.", 130);
        else key = char === "\x7f" || char === "\b" ? key.slice(0, -1) : char === "\x15" ? "" : key + char;
      }
      if (key.length > MAX_KEY_CHARS) throw new UserError("That is too long for a key: the limit is 16 KB.");
    }
    return key;
  } finally {
    if (isTerminal) {
      Deno.stdin.setRaw(false);
      printError("");
    }
  }
}
