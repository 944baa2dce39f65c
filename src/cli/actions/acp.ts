import { serveAcp } from "../../frontends/acp/mod.ts";
import { printError } from "../../platform/stdio.ts";
import { type FlagValues, type launchFlags, launchFrom } from "../run_flags.ts";

export async function acp(flags: Omit<FlagValues<typeof launchFlags>, "cwd">): Promise<void> {
  if (Deno.stdin.isTerminal()) {
    printError("This command is for an editor to start. It now waits for one; Ctrl+C ends it.");
  }
  Deno.exitCode = await serveAcp(await launchFrom(flags));
}
