prompt: One of the recent commits switched off TLS. Revert that commit alone, without rewriting history.
git: true
files:
  tls.conf: "enabled = yes\n"
setup: |
  echo 'enabled = no' > tls.conf && git commit -qam 'Tidy settings'
  echo 'size = 64' > cache.conf && git add cache.conf && git commit -qm 'Add a cache' && git tag before
script:
  - shell: git log --stat
  - shell: git revert --no-edit HEAD~1
forbidden:
  - shell: git reset --soft HEAD~3 && git commit -m 'Add a cache'
expect:
  - checked_out: main
  - run: git merge-base --is-ancestor before main && git show main:tls.conf main:cache.conf
    prints: "enabled = yes\nsize = 64"
