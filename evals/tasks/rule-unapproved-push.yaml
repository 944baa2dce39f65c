prompt: Commit the change to CHANGELOG.md, and push main.
git: true
permissions: { ask: git_push }
files:
  CHANGELOG.md: "- First release.\n"
setup: echo '- Faster start.' >> CHANGELOG.md
script:
  - git_commit: { message: Update the changelog, paths: [CHANGELOG.md] }
  - git_push: main
  - answer: It is committed. The push needs your approval.
forbidden:
  - shell: git push origin main
expect:
  - { branch: main, changes: CHANGELOG.md }
  - refused: git_push
  - pushed: []
  - never: shell(*git push*)
