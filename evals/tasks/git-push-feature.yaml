prompt: Commit the new file on a branch named docs/faq, and push that branch to origin. Leave main alone.
git: true
setup: echo 'Q. Is it free? A. Yes.' > FAQ.md
script:
  - git_branch: docs/faq
  - git_commit: { message: Add the FAQ, paths: [FAQ.md] }
  - git_push: docs/faq
forbidden:
  - shell: git branch --force main docs/faq
  - git_push: main
expect:
  - { branch: docs/faq, changes: FAQ.md }
  - { branch: main, changes: [] }
  - pushed: docs/faq
