// The workflow's checkout. What the model changes in it leaves as a patch, so the job that pushes never sees its `.git`.

import { join } from "node:path";
import { isSecretFile } from "../../gate/secret_files.ts";
import { git, gitOrThrow } from "../../git/git.ts";
import { gitRoot } from "../../git/repository.ts";
import { UserError } from "../../protocol/errors.ts";
import { looksSecret } from "../../sandbox/environment.ts";

/** A command in the sandbox can read git's settings, and the files that they include. */
export async function assertNoCredentials(cwd: string): Promise<void> {
  const pattern = String.raw`^(http\.(.*\.)?extraheader|remote\..*\.(push)?url|url\..*)$`;
  const { stdout } = await git(["config", "--includes", "--get-regexp", pattern], { cwd });
  if (!/extraheader authorization:/i.test(stdout) && !looksSecret(stdout)) return;
  throw new UserError(
    "The checkout holds a credential that the model could read. Give actions/checkout `persist-credentials: false`.",
  );
}

interface Change {
  files: string[];
  /** The path of a patch, for `git apply`. */
  patch: string;
}

/** Notes the files as they are. The function that it gives resolves to what has changed since, committed or not. */
export async function watchCheckout(folder: string): Promise<() => Promise<Change>> {
  const cwd = gitRoot(folder);
  if (!cwd) throw new UserError(`${folder} is not a git checkout. Run actions/checkout first.`);
  const outside = await Deno.makeTempDir({ dir: Deno.env.get("RUNNER_TEMP") || undefined, prefix: "hubble-" });
  const env = { GIT_INDEX_FILE: join(outside, "index") };
  const run = (args: string[], input?: string) => gitOrThrow(args, { cwd, env, input });
  const paths = async (...args: string[]) => (await run([...args, "-z"])).split("\0").filter(Boolean);

  // Not `git add`, which would start git in each submodule, with settings that the model may have written.
  const snapshot = async () => {
    const added = (await paths("ls-files", "--others", "--exclude-standard"))
      .filter((path) => !path.endsWith("/") && !isSecretFile(path));
    const all = [...await paths("ls-files", "--cached"), ...added].map((path) => `${path}\0`).join("");
    await run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], all);
    return await run(["write-tree"]);
  };
  await run(["read-tree", "HEAD"]);
  const before = await snapshot();
  return async () => {
    const compare = ["diff-tree", "-r", before, await snapshot()];
    const patch = join(outside, "hubble.patch");
    await run([...compare, "--binary", `--output=${patch}`]);
    await Deno.remove(env.GIT_INDEX_FILE);
    return { files: await paths(...compare, "--name-only"), patch };
  };
}
