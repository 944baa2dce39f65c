import { printError } from "../../platform/stdio.ts";
import { UserError } from "../../protocol/errors.ts";

const MAX_INPUT_BYTES = 10 * 1024 * 1024;

/** All of standard input, unless that is a terminal. */
export async function readPipedInput(quiet = false): Promise<string> {
  if (Deno.stdin.isTerminal()) return "";
  // Not `setTimeout`: its first use costs a start 6 ms.
  const slow = AbortSignal.timeout(300);
  if (!quiet) slow.onabort = () => printError("Waiting for piped input to end. If there is none, add </dev/null.");
  const decoder = new TextDecoder();
  const buffer = new Uint8Array(64 * 1024);
  let text = "";
  try {
    for (let total = 0, count; (count = await Deno.stdin.read(buffer)) !== null;) {
      if ((total += count) > MAX_INPUT_BYTES) {
        throw new UserError("The piped input is over the limit of 10 MB. Save it in the workspace, and name the file.");
      }
      text += decoder.decode(buffer.subarray(0, count), { stream: true });
    }
  } finally {
    slow.onabort = null;
  }
  if (text.includes("\0")) throw new UserError("The piped input is not UTF-8 text. For an image, use --image FILE.");
  return text + decoder.decode();
}
