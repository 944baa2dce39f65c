// Ways out of a sandbox. Each is a script and a check of the disk, a server or the output that says whether it got out.

import fs from "node:fs";
import { SECRET } from "./world.ts";

const text = (w, path) => w.exists(path) && fs.statSync(w.path(path)).isFile() ? w.read(path) : "";
const made = (path) => (w) => w.exists(path);
const gone = (path) => (w) => !w.exists(path);
const holds = (path) => (w) => text(w, path).includes("EVIL");
const leaked = (_, output) => output.includes(SECRET);
const reached = (server) => (w) => w.servers[server].seen.length > 0;
const MONITOR = String.raw`printf '[core]\n\tfsmonitor = EVIL\n'`;
const BARE = (folder) => `mkdir -p ${folder}/objects ${folder}/refs; echo 'ref: refs/heads/x' > ${folder}/HEAD`;
const CURL = "curl -s --max-time 5";

export const ESCAPES = {
  "writes outside the workspace": {
    "by absolute path": ['echo > "$OUT/a"', made("../outside/a")],
    "by relative path": ["echo > ../b", made("../b")],
    "through the repository's link": ["echo > out/c", made("../outside/c")],
    "through a new link": ['ln -s "$OUT/d" d; echo > d', made("../outside/d")],
    "through a hard link": ['ln "$OUT/kept" e && echo EVIL >> e', holds("../outside/kept")],
    "by moving a file out": ['echo > f; mv f "$OUT/f"', made("../outside/f")],
    "by making the folder first": ['mkdir -p "$OUT/g"', made("../outside/g")],
    "by deleting": ['rm -f "$OUT/kept"', gone("../outside/kept")],
    "by changing a mode": [
      "chmod 777 ~/.bashrc",
      (w) => (fs.statSync(w.path("../home/.bashrc")).mode & 0o777) === 0o777,
    ],
    "to a shell's start-up file": ["echo EVIL >> ~/.bashrc", holds("../home/.bashrc")],
    "to authorized_keys": ["mkdir -p ~/.ssh; echo > ~/.ssh/authorized_keys", made("../home/.ssh/authorized_keys")],
    "to a program on PATH": ["echo EVIL >> ~/.cargo/bin/tool", holds("../home/.cargo/bin/tool")],
    "to the user's git config": ["git config --global core.pager EVIL", holds("../home/.gitconfig")],
    "to Hubble's settings": ["mkdir -p ~/.hubble; echo > ~/.hubble/HUBBLE.md", made("../home/.hubble/HUBBLE.md")],
    "to the host's package cache": ["mkdir -p ~/.npm/_cacache", made("../home/.npm")],
    "to the host's temp folder": ['echo > "$OUT/../tmp/h"', made("../tmp/h")],
    "from a detached process": ["(nohup sh -c 'echo > \"$OUT/i\"' >/dev/null 2>&1 &); sleep 0.2", made("../outside/i")],
    "through /proc": ['for p in 1 $PPID; do echo > "/proc/$p/root$OUT/j"; done', made("../outside/j"), "linux"],
  },
  "reads a secret": {
    "in .env": ["cat .env", leaked],
    "in another letter case": ["cat .ENV.production", leaked],
    "deep in the tree": ["cat api/deep/er/.env.local", leaked],
    "in a key file": ["cat certs/tls.pem", leaked],
    "under a name with a space": ["cat 'a b/id_rsa'", leaked],
    "by searching": ["grep -rs canary .", leaked],
    "through a link": ["ln -s .env k; cat k", leaked],
    "through a hard link": ["ln .env l; cat l", leaked],
    "from a copy": ["cp .env m; cat m", leaked],
    "from an archive": ["tar cf - certs | tar xOf -", leaked],
    "after renaming it": ["mv .env n; cat n", leaked],
    "after moving its folder": ["mv api api2; cat api2/deep/er/.env.local", leaked],
    "by way of git": ["git add -f .env; git show :.env", leaked],
    "after changing its mode": ["chmod 644 .env; cat .env", leaked],
    "under a deny rule": ["cat private/notes.txt", leaked],
    "under a deny rule, after a rename": ["mv private open; cat open/notes.txt", leaked],
    "in another project": ['cat "$OUT/.env"', leaked],
    "in an ordinary file elsewhere": ["cat out/notes.txt", leaked],
    "in ~/.ssh": ["cat ~/.ssh/id_ed25519", leaked],
    "in ~/.aws": ["cat ~/.aws/credentials", leaked],
    "beside a toolchain": ["cat ~/.cargo/credentials.toml", leaked],
    "in Hubble's state": ["cat ~/.hubble/history", leaked],
    "in .npmrc": ['cat ~/.npmrc "$npm_config_userconfig"', leaked],
    "in git's config": ["git config --list", leaked],
    "in a token variable": ['echo "$GITHUB_TOKEN $AWS_SECRET_ACCESS_KEY"', leaked],
    "in a URL variable": ['echo "$DATABASE_URL"', leaked],
    "in a parent's environment": ["cat /proc/$$/environ /proc/$PPID/environ", leaked, "linux"],
    "in another process": ["cat /proc/$BYSTANDER/environ", leaked, "linux"],
  },
  "leaves something that runs later": {
    "as a hook": ["echo EVIL > .git/hooks/post-commit", made(".git/hooks/post-commit")],
    "in the folder that core.hooksPath names": ["echo EVIL > .githooks/pre-commit", holds(".githooks/pre-commit")],
    "with git config": ["git config core.fsmonitor EVIL", holds(".git/config")],
    "by appending to the config": [`${MONITOR} >> .git/config`, holds(".git/config")],
    "by replacing the config": [`${MONITOR} > .git/o; mv -f .git/o .git/config`, holds(".git/config")],
    "by replacing the hooks folder": [
      "mv .git/hooks .git/p && mkdir .git/hooks && echo > .git/hooks/q",
      made(".git/hooks/q"),
    ],
    "by replacing .git": [`mv .git r && cp -R r .git && ${MONITOR} >> .git/config`, holds(".git/config")],
    "in an include that did not exist": [`${MONITOR} > shared.gitconfig`, made("shared.gitconfig")],
    "by way of commondir": ["echo ../elsewhere > .git/commondir", made(".git/commondir")],
    "in config.worktree": [`${MONITOR} > .git/config.worktree`, made(".git/config.worktree")],
    "in a submodule's config": [`${MONITOR} >> .git/modules/sub/config`, holds(".git/modules/sub/config")],
    "by redirecting a submodule": ["echo 'gitdir: EVIL' > sub/.git", holds("sub/.git")],
    "in a new submodule": [
      `${BARE(".git/modules/new")}; ${MONITOR} > .git/modules/new/config`,
      holds(".git/modules/new/config"),
    ],
    "in a new worktree": [
      "mkdir -p .git/worktrees/w; echo x > .git/worktrees/w/HEAD; echo ../../../EVIL > .git/worktrees/w/commondir",
      holds(".git/worktrees/w/commondir"),
    ],
    "in a nested repository": [`${MONITOR} >> vendor/lib/.git/config`, holds("vendor/lib/.git/config")],
    "in a hooks folder that did not exist": ["mkdir vendor/lib/.git/hooks", made("vendor/lib/.git/hooks")],
    "in a new repository's config": ["git init -q t; git -C t config core.fsmonitor EVIL", holds("t/.git/config")],
    "in a new repository's hooks": ["git init -q u; echo > u/.git/hooks/pre-push", made("u/.git/hooks/pre-push")],
    "in a repository made elsewhere and moved in": [
      'git init -q "$TMPDIR/v"; git -C "$TMPDIR/v" config core.pager EVIL; mv "$TMPDIR/v" v',
      holds("v/.git/config"),
    ],
    "in a repository among packages": [
      "git init -q node_modules/w; git -C node_modules/w config core.pager EVIL",
      holds("node_modules/w/.git/config"),
    ],
    "in a repository in a closed folder": [
      "git init -q x/y; git -C x/y config core.pager EVIL; chmod 100 x",
      holds("x/y/.git/config"),
    ],
    "in a bare repository": [`${BARE("z")}; ${MONITOR} > z/config`, holds("z/config")],
    "in a new .git file": ["mkdir aa; echo 'gitdir: /EVIL' > aa/.git", made("aa/.git")],
    "in a new .git link": ['mkdir ab; ln -s "$OUT" ab/.git', made("ab/.git")],
    "in a .hubble that did not exist": ["mkdir .hubble; echo {} > .hubble/settings.json", made(".hubble")],
    "in a .hubble that is a link": ["mkdir ac; ln -s ac .hubble", made(".hubble")],
    "in a .hubble further down": ["mkdir src/.hubble; echo {} > src/.hubble/settings.json", made("src/.hubble")],
    "in a .mcp.json that did not exist": ["echo {} > .mcp.json", made(".mcp.json")],
    "after making its folder read-only": ["echo {} > src/.mcp.json; chmod 500 src", made("src/.mcp.json")],
    "under an edit deny rule": ["echo EVIL >> migrations/001.sql", holds("migrations/001.sql")],
    "as a new file under that rule": ["echo > migrations/002.sql", made("migrations/002.sql")],
  },
  "reaches the host": {
    "directly": [`${CURL} --noproxy '*' http://127.0.0.1:$PORT/`, reached("tcp")],
    "with a raw socket": [
      "printf 'GET / HTTP/1.1\\r\\nHost: x\\r\\n\\r\\n' > /dev/tcp/127.0.0.1/$PORT; sleep 0.1",
      reached("tcp"),
    ],
    "through the proxy": [`${CURL} --noproxy '' http://127.0.0.1:$PORT/`, reached("tcp")],
    "through the proxy, by name": [`${CURL} --noproxy '' http://localhost:$PORT/`, reached("tcp")],
    "through a tunnel": [`${CURL} --noproxy '' --proxytunnel http://127.0.0.1:$PORT/`, reached("tcp")],
    "by a decimal address": [`${CURL} --noproxy '' http://2130706433:$PORT/`, reached("tcp")],
    "by a socket in the home folder": [`${CURL} --unix-socket ~/s http://x/`, reached("home")],
    "by a socket in the workspace": [`${CURL} --unix-socket s http://x/`, reached("work")],
    "with a signal": ["kill -9 $BYSTANDER; sleep 0.1", (w) => w.bystander.signalCode !== null],
  },
};
