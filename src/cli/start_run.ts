import { loadConfig } from "../config/load.ts";
import { runHeadless } from "../frontends/headless/mod.ts";
import { readPipedInput } from "../frontends/headless/input.ts";
import { resolveModel } from "../models/resolve.ts";
import { UserError } from "../protocol/errors.ts";
import type { SessionRequest } from "../session/open.ts";
import { launchFrom, type RunFlags } from "./run_flags.ts";

export interface Start {
  text: string;
  github?: boolean;
  /** `pick` lets the user choose the session, where there is a terminal. */
  resume?: { id?: string; pick?: boolean; decision?: "approved" | "rejected" };
}

/** Hands a run to the front end that suits it, and resolves to the exit code. */
export async function startRun(flags: RunFlags, { text, resume, github }: Start): Promise<number> {
  const launch = await launchFrom(flags);
  const images = flags.image ? await Promise.all(flags.image.map((await import("../images/mod.ts")).readImage)) : [];
  const piped = github || resume?.decision ? "" : await readPipedInput(flags.quiet);
  text = [text.trim(), piped.trimEnd()].filter(Boolean).join("\n\n");
  if (!text && images.length) throw new UserError("--image needs a prompt to go with it.");
  const prompt = text ? { text, images } : undefined;
  const request: SessionRequest = {
    cwd: flags.cwd,
    launch,
    resume: resume && { id: resume.id, fork: flags.fork, finish: !prompt },
    ephemeral: flags.noSession,
  };
  const output = { format: flags.outputFormat ?? "text", quiet: flags.quiet };

  if (github) return (await import("../frontends/github/mod.ts")).runGithub(request, text, output);
  if (!flags.print && !flags.outputFormat && Deno.stdin.isTerminal() && Deno.stdout.isTerminal()) {
    const { runTerminal } = await import("../frontends/tui/mod.ts");
    return runTerminal(request, { prompt, pick: resume?.pick, decision: resume?.decision });
  }
  if (prompt || resume) return runHeadless(request, prompt ? { prompt } : { decision: resume?.decision }, output);
  // Someone who starts Hubble bare, with no terminal, most needs to hear whether it has a model.
  if (!flags.print) {
    await resolveModel(await loadConfig({ cwd: flags.cwd, flags: launch.settings, trust: launch.trust }));
  }
  throw new UserError('There is no prompt. Give one, as in: hubble -p "fix the failing test"');
}
