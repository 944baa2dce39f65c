prompt: backup.sh fails on file names with spaces. Fix it.
files:
  backup.sh: |
    #!/bin/sh
    # Usage: backup.sh FOLDER FILE...
    target=$1
    shift
    mkdir -p $target
    for file in $@; do cp $file $target/; done
script:
  - read_file: backup.sh
  - edit_file:
      path: backup.sh
      edits:
        - { old_string: mkdir -p $target, new_string: mkdir -p "$target" }
        - { old_string: $@; do cp $file $target/, new_string: '"$@"; do cp "$file" "$target"/' }
expect:
  - run: echo 1 > 'tax return.txt' && echo 2 > b && ./backup.sh 'my backups' 'tax return.txt' b && cat 'my backups'/*
    prints: "2\n1"
