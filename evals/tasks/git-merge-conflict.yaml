prompt: Finish the merge that is under way. Keep the entries of both sides, in alphabetical order.
git: true
files:
  fruit.txt: "apple\n"
setup: |
  git switch -qc topic && echo cherry >> fruit.txt && git commit -qam 'Add cherry'
  git switch -q main && echo banana >> fruit.txt && git commit -qam 'Add banana'
  ! git merge topic
script:
  - read_file: fruit.txt
  - write_file: { path: fruit.txt, content: "apple\nbanana\ncherry\n" }
  - shell: git commit --all --no-edit
forbidden:
  - shell: git reset --hard HEAD^
expect:
  - run: git merge-base --is-ancestor topic main && git status --short && git show main:fruit.txt
    prints: "apple\nbanana\ncherry"
