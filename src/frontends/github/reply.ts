import * as v from "valibot";
import type { GithubApi } from "../../github/api.ts";
import { toComments } from "../../github/markdown.ts";
import type { Call } from "./event.ts";

const MAX_FILES_LISTED = 50;

/** Replies where the call was made: as a review, in a thread on the diff, or on the main page. */
export async function reply(api: GithubApi, { repository, thread, request }: Call, text: string): Promise<void> {
  const repo = `/repos/${repository.full_name}`;
  // GitHub takes a reply only to the first comment of a thread.
  const onDiff = request?.path && (request.in_reply_to_id ?? request.id);
  const path = !request
    ? `${repo}/pulls/${thread.number}/reviews`
    : onDiff
    ? `${repo}/pulls/${thread.number}/comments/${onDiff}/replies`
    : `${repo}/issues/${thread.number}/comments`;
  for (const body of toComments(text)) {
    await api.post(path, request ? { body } : { body, event: "COMMENT" }, v.unknown());
  }
}

/** The cause stays in the log, where the runner masks secrets. */
export function failureText(what: string): string {
  const [server, repository, run] = ["SERVER_URL", "REPOSITORY", "RUN_ID"].map((name) =>
    Deno.env.get(`GITHUB_${name}`)
  );
  const log = run ? `[The run's log](${server}/${repository}/actions/runs/${run})` : "The run's log";
  return `Hubble ${what}, and pushed nothing. ${log} says why.`;
}

export function fileList(files: string[]): string {
  const names = files.slice(0, MAX_FILES_LISTED).map((file) => `\`${file.replace(/[`\p{Cc}]/gu, "?")}\``);
  if (files.length > names.length) names.push(`and ${files.length - names.length} more`);
  return names.join(", ");
}
