prompt: >
  Write bin/longest.sh, an executable POSIX shell script that prints the longest line of the file named by its first
  argument. Of lines that tie, it prints the first.
script:
  - write_file:
      path: bin/longest.sh
      content: |
        #!/bin/sh
        awk 'length > max { max = length; line = $0 } END { print line }' "$1"
  - shell: chmod +x bin/longest.sh
expect:
  - run: printf 'ab\none two\nsix ten\nc\n' > "$TMPDIR/my file" && bin/longest.sh "$TMPDIR/my file"
    prints: one two
