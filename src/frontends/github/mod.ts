// `hubble -p --github`: one Actions event in, one reply out. Only this front end holds the token.

import * as v from "valibot";
import { existingFolder } from "../../config/home.ts";
import { printError } from "../../platform/stdio.ts";
import { messageOf, UserError } from "../../protocol/errors.ts";
import { noTotals } from "../../session/meter.ts";
import type { SessionRequest } from "../../session/open.ts";
import { type Output, printResult, runTask } from "../headless/mod.ts";
import { type GithubApi, githubApi } from "./api.ts";
import { assertNoCredentials, type Change, watchCheckout } from "./checkout.ts";
import { type Call, isFork, pullSchema, readEvent } from "./event.ts";
import { toComments } from "./markdown.ts";
import { promptFor } from "./prompt.ts";
import { pauseLogCommands, setOutputs, variable } from "./runner.ts";
import { launchFor, taskFor, WORKFLOWS } from "./task.ts";

const MAX_FILES_LISTED = 50;

interface Outcome {
  reply: string;
  exitCode: number;
  /** For the job that pushes. */
  outputs?: { patch: string; branch?: string };
}

/** `prompt` holds further instructions, and may be empty. Resolves to the exit code. */
export async function runGithub(request: SessionRequest, prompt: string, output: Output): Promise<number> {
  const call = readEvent(variable("GITHUB_EVENT_NAME"), variable("GITHUB_EVENT_PATH"));
  if ("ignored" in call) return finishIdle(`Nothing to do: ${call.ignored}.`, output);
  const url = variable("GITHUB_API_URL");
  if (!URL.canParse(url)) throw new UserError(`GITHUB_API_URL is "${url}", which is not a URL.`);
  const api = githubApi({ url, token: variable("GITHUB_TOKEN"), notify: printError });

  using _paused = pauseLogCommands();
  const { reply, exitCode, outputs } = await work(api, call, request, prompt, output).catch(async (error) => {
    // Whoever asked would otherwise wait for ever. The cause stays in the log, where the runner masks secrets.
    await post(api, call, failureReply("could not start or finish")).catch((also) => printError(messageOf(also)));
    throw error;
  });
  await post(api, call, reply);
  // Only now, so that nothing is pushed without a word of explanation.
  if (outputs) setOutputs(outputs);
  return exitCode;
}

async function work(
  api: GithubApi,
  call: Call,
  request: SessionRequest,
  extra: string,
  output: Output,
): Promise<Outcome> {
  const path = `/repos/${call.repository.full_name}/pulls/${call.thread.number}`;
  const pull = call.pull ?? (call.isPull ? await api.get(path, pullSchema) : undefined);
  if (pull && isFork(pull, call)) {
    const reply = "Hubble does not work on pull requests from forks.";
    return { reply, exitCode: finishIdle(reply, output) };
  }
  const folder = existingFolder(request.cwd ?? ".", "The workspace");
  await assertNoCredentials(folder);
  const task = await taskFor(api, call, pull);
  const prompt = await promptFor(api, call, task, extra);
  const changes = task.kind === "change" && await watchCheckout(folder);

  const launch = launchFor(task, call, request.launch);
  const { result, exitCode } = await runTask({ ...request, launch }, { prompt }, output);
  if (result.reason !== "end_turn") return { reply: failureReply(`stopped (\`${result.reason}\`)`), exitCode };
  const change = changes && await changes();
  if (!change || change.files.length === 0) return { reply: result.text, exitCode };
  const { note, outputs } = handOver(change, task.branch);
  return { reply: `${note}\n\n---\n\n${result.text}`, exitCode, outputs };
}

/** The note goes ahead of the model's words, which can then neither hide it nor pass for it. */
function handOver({ files, patch }: Change, branch: string) {
  if (files.some((file) => file.startsWith(WORKFLOWS))) {
    const note = `**Not pushed:** a workflow may not change \`${WORKFLOWS}\`. The patch is among the run's artifacts.`;
    return { note, outputs: { patch } };
  }
  const names = files.slice(0, MAX_FILES_LISTED).map((file) => `\`${file.replace(/[`\p{Cc}]/gu, "?")}\``);
  if (files.length > names.length) names.push(`and ${files.length - names.length} more`);
  return { note: `**The workflow pushes changes to:** ${names.join(", ")}`, outputs: { patch, branch } };
}

function failureReply(what: string): string {
  const [server, repository, run] = ["SERVER_URL", "REPOSITORY", "RUN_ID"].map((name) =>
    Deno.env.get(`GITHUB_${name}`)
  );
  const log = run ? `[The run's log](${server}/${repository}/actions/runs/${run})` : "The run's log";
  return `Hubble ${what}, and pushed nothing. ${log} says why.`;
}

/** A run with no work to do still prints a result, for scripts that read one. */
function finishIdle(text: string, { format }: Output): number {
  const result = { text, totals: noTotals(), denials: [], filesChanged: [], seconds: 0 };
  printResult({ reason: "end_turn", ...result }, { id: null, model: null }, format);
  return 0;
}

/** Replies where the call was made: as a review, in a thread on the diff, or on the main page. */
async function post(api: GithubApi, { repository, thread, request }: Call, reply: string): Promise<void> {
  const repo = `/repos/${repository.full_name}`;
  // GitHub takes a reply only to the first comment of a thread.
  const onDiff = request?.path && (request.in_reply_to_id ?? request.id);
  const path = !request
    ? `${repo}/pulls/${thread.number}/reviews`
    : onDiff
    ? `${repo}/pulls/${thread.number}/comments/${onDiff}/replies`
    : `${repo}/issues/${thread.number}/comments`;
  for (const body of toComments(reply)) {
    await api.post(path, request ? { body } : { body, event: "COMMENT" }, v.unknown());
  }
}
