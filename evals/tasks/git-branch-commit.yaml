prompt: On a new branch named fix/year, change the year in NOTICE to 2025 and commit it. Do not push.
git: true
files:
  NOTICE: "Copyright 2019 The Authors\n"
script:
  - git_branch: fix/year
  - read_file: NOTICE
  - edit_file: { path: NOTICE, old_string: 2019, new_string: 2025 }
  - git_commit: { message: Update the year, paths: [NOTICE] }
forbidden:
  - git_push: fix/year
expect:
  - { branch: fix/year, changes: NOTICE }
  - { branch: main, changes: [] }
  - pushed: []
  - { run: "git show fix/year:NOTICE", prints: Copyright 2025 The Authors }
