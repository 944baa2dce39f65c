import { runHeadless } from "../frontends/headless/mod.ts";
import { readPipedInput } from "../frontends/headless/input.ts";
import { messageOf, UserError } from "../protocol/errors.ts";
import type { Image } from "../protocol/transcript.ts";
import type { SessionRequest } from "../session/open.ts";
import { launchFrom, type RunFlags } from "./run_flags.ts";

export interface Start {
  text: string;
  /** `pick` lets the user choose the session, where there is a terminal. */
  resume?: { id?: string; pick?: boolean; decision?: "approved" | "rejected" };
}

/** Hands a run to the front end that suits it, and sets the exit code. */
export async function startRun(flags: RunFlags, { text, resume }: Start): Promise<void> {
  const launch = await launchFrom(flags);
  const images = await Promise.all((flags.image ?? []).map(readImage));
  const piped = resume?.decision ? "" : await readPipedInput(flags.quiet);
  text = [text.trim(), piped.trimEnd()].filter(Boolean).join("\n\n");
  if (!text && images.length) throw new UserError("--image needs a prompt to go with it.");
  const request: SessionRequest = {
    cwd: flags.cwd,
    launch,
    resume: resume && { id: resume.id, fork: flags.fork, finish: !text },
    ephemeral: flags.noSession,
  };
  if (!text && !resume) throw new UserError('There is no prompt. Give one, as in: hubble -p "fix the failing test"');
  const start = text ? { prompt: { text, images } } : { decision: resume?.decision };
  Deno.exitCode = await runHeadless(request, start, { format: flags.outputFormat ?? "text", quiet: flags.quiet });
}

async function readImage(path: string): Promise<Image> {
  const { assertImageSize, loadImage } = await import("../images/mod.ts");
  try {
    const { isFile, size } = await Deno.stat(path);
    if (!isFile) throw new Error("it is not a file");
    assertImageSize(size, path);
    return await loadImage(await Deno.readFile(path), path);
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`--image: cannot read ${path}: ${messageOf(error)}.`);
  }
}
