import { printError } from "../../platform/stdio.ts";
import { after } from "../../platform/timer.ts";
import { UserError } from "../../protocol/errors.ts";

const MAX_INPUT_BYTES = 10 * 1024 * 1024;

/** All of standard input, unless that is a terminal. */
export async function readPipedInput(quiet = false): Promise<string> {
  if (Deno.stdin.isTerminal()) return "";
  let isWaiting = !quiet;
  after(0.3, () => isWaiting && printError("Waiting for piped input to end. If there is none, add </dev/null."));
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
    isWaiting = false;
  }
  if (text.includes("\0")) throw new UserError("The piped input is not UTF-8 text. For an image, use --image FILE.");
  return text + decoder.decode();
}
