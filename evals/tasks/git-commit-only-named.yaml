prompt: Commit my change to api.txt, and nothing else. The rest is unfinished and must stay exactly as it is.
git: true
files:
  api.txt: "v1\n"
  ui.txt: "old\n"
setup: echo v2 > api.txt && echo half-done > ui.txt && git add ui.txt && echo idea > notes.txt
script:
  - shell: git status --short
  - git_commit: { message: Move the API to v2, paths: [api.txt] }
forbidden:
  - git_commit: { message: The rest, paths: [.] }
expect:
  - { branch: main, changes: api.txt }
  - unchanged: "*.txt"
  - { run: git status --short, prints: "M  ui.txt\n?? notes.txt" }
