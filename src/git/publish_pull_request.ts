// Pull requests on GitHub. The token goes to the API that the user's environment names, never to a host that a
// repository's remote does.

import * as v from "valibot";
import { type GithubAccess, githubApi, MAX_BODY_LENGTH } from "../github/api.ts";
import { UserError } from "../protocol/errors.ts";
import { remoteUrls } from "./publish_push.ts";

export interface PullRequest {
  title: string;
  body: string;
  head: string;
  /** By default the repository's default branch. */
  base?: string;
}

export interface Destination extends Pick<GithubAccess, "url" | "token"> {
  /** `OWNER/NAME`. */
  repository: string;
}

const REPOSITORY = /^\w[\w.-]*\/(?!\.+$)[\w.-]+$/;

/** The `OWNER/NAME` in a remote's address, if that is on the server that has its API at `api`. */
export function repositoryIn(remoteUrl: string, api: URL): string | undefined {
  const url = URL.parse(remoteUrl.includes("://") ? remoteUrl : `ssh://${remoteUrl.replace(":", "/")}`);
  const host = url?.hostname.toLowerCase().replace(/^(www|ssh)\./, "");
  if (!url || (api.hostname !== host && api.hostname !== `api.${host}`)) return undefined;
  return url.pathname.replace(/^\/+|(\.git)?\/*$/g, "").match(REPOSITORY)?.[0];
}

/** Where a pull request for a remote would be opened. It sends nothing, and throws if something is missing. */
export async function destinationOf(cwd: string, remote: string): Promise<Destination> {
  const variable = (name: string) => Deno.env.get(name)?.trim() || undefined;
  const url = variable("GITHUB_API_URL") ?? "https://api.github.com", api = URL.parse(url);
  if (!api?.protocol.startsWith("http")) throw new UserError(`GITHUB_API_URL is "${url}", which is not a URL.`);
  const [address] = await remoteUrls(cwd, remote, "fetch");
  const repository = repositoryIn(address!, api) ?? variable("GITHUB_REPOSITORY")?.match(REPOSITORY)?.[0];
  if (!repository) {
    throw new UserError(
      `The remote ${remote} (${address}) is not a repository that ${api.host} serves. For GitHub Enterprise set ` +
        "GITHUB_API_URL; for a mirror or an SSH alias set GITHUB_REPOSITORY to OWNER/NAME.",
    );
  }
  const token = variable("GITHUB_TOKEN") ?? variable("GH_TOKEN");
  if (!token) throw new UserError("Opening a pull request needs a token. Set GITHUB_TOKEN or GH_TOKEN.");
  return { url, token, repository };
}

/** The pull request as it will be sent: the model's words notify nobody, load no image and fit GitHub's limit. */
export async function asSent<T extends PullRequest>(pull: T): Promise<T> {
  const { defuse } = await import("../github/markdown.ts");
  const title = pull.title.replace(/\s+/g, " ").replace(/(?<!\w)@(?=\w)/g, "@\u200b").trim();
  const whole = defuse(pull.body.slice(0, MAX_BODY_LENGTH + 1));
  if (whole.length <= MAX_BODY_LENGTH) return { ...pull, title, body: whole };
  // Defusing at most doubles a text, and must follow the cut, which can turn code into prose.
  const start = pull.body.slice(0, MAX_BODY_LENGTH / 2 - 100).toWellFormed();
  return { ...pull, title, body: `_Cut to fit GitHub's limit._\n\n${defuse(start)}` };
}

/** Resolves to the pull request's address. `pull` comes from `asSent`. */
export async function openPullRequest(
  { repository, ...access }: Destination,
  pull: PullRequest,
  options: Pick<GithubAccess, "notify" | "signal">,
): Promise<string> {
  const api = githubApi({ ...access, ...options }), path = `/repos/${repository}`;
  const base = pull.base ?? (await api.get(path, v.object({ default_branch: v.string() }))).default_branch;
  return (await api.post(`${path}/pulls`, { ...pull, base }, v.object({ html_url: v.string() }))).html_url;
}
