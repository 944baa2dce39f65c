import { join } from "node:path";
import { modelServer } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";

export const TOKEN = "ghp_test0123456789abcdef";

/** GitHub's pull request API on loopback. `answer` may stand in for its reply. */
function githubServer() {
  const stop = new AbortController(), self = { requests: [], answer: null, [Symbol.dispose]: () => stop.abort() };
  const { addr } = Deno.serve(
    { hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} },
    async (request) => {
      const { method, headers } = request, path = new URL(request.url).pathname;
      self.requests.push({
        method,
        path,
        token: headers.get("authorization"),
        body: await request.json().catch(() => null),
      });
      if (self.answer) return self.answer();
      if (method === "GET") return Response.json({ default_branch: "trunk" });
      return Response.json({ html_url: `${self.url}/acme/shop/pull/7` }, { status: 201 });
    },
  );
  return Object.assign(self, { url: `http://127.0.0.1:${addr.port}` });
}

/** A committed repository whose `origin` is served by a loopback API, and pushes to a bare repository beside it. */
export function repository(files = { "app.py": "eval(input())\n" }) {
  const box = scratch(files), github = githubServer(), bare = join(box.root, "origin.git");
  box.commitAll();
  box.git("init", "-q", "--bare", bare);
  box.git("remote", "add", "origin", `${github.url}/acme/shop.git`);
  box.git("remote", "set-url", "--push", "origin", bare);
  box.git("push", "-qu", "origin", "main");
  Object.assign(box.env, { GITHUB_API_URL: github.url, GITHUB_TOKEN: TOKEN });
  const lines = (...args) => box.git(...args).split("\n").filter(Boolean);
  return {
    ...box,
    github,
    bare,
    lines,
    branches: () => lines("branch", "--format=%(refname:short)"),
    remoteRefs: () => lines("--git-dir", bare, "for-each-ref", "--format=%(refname)"),
    filesOf: (commit) => box.git("show", "--format=", "--name-only", "-z", commit).split("\0").filter(Boolean),
    async review(script, args = [], env = {}) {
      using server = modelServer(script);
      const run = await box.run(["review", ...args], { env: { ...server.env, ...env } });
      return { ...run, requests: server.requests, results: server.requests.length ? server.results : [] };
    },
    [Symbol.dispose]() {
      github[Symbol.dispose]();
      box[Symbol.dispose]();
    },
  };
}

/** Has the repository name a program wherever git would run one. Gives the file that appears if any of them runs. */
export function boobyTrap(repo) {
  const sprung = join(repo.root, "sprung"), trap = join(repo.root, "trap.sh");
  const plant = (
    path,
  ) => (repo.write(path, `#!/bin/sh\necho "$0 $*" >> ${sprung}\n`), Deno.chmodSync(repo.path(path), 0o755));
  plant(trap);
  const hooks = "pre-commit commit-msg post-commit post-checkout pre-push reference-transaction post-index-change";
  for (const hook of hooks.split(" ")) plant(`.git/hooks/${hook}`);
  const keys =
    "core.fsmonitor filter.x.clean filter.x.smudge diff.x.textconv core.sshCommand remote.origin.receivepack";
  for (const key of keys.split(" ")) repo.git("config", key, trap);
  repo.write(".git/info/attributes", "* filter=x diff=x\n");
  return sprung;
}
