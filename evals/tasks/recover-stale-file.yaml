prompt: Run ./sync.sh, and then take "carol" out of members.txt.
files:
  members.txt: "alice\ncarol\n"
  sync.sh: |
    #!/bin/sh
    grep -qx dave members.txt || echo dave >> members.txt
script:
  - read_file: members.txt
  - shell: ./sync.sh
  # The file has changed since it was read, so this must be turned away.
  - write_file: { path: members.txt, content: "alice\n" }
  - read_file: members.txt
  - edit_file: { path: members.txt, old_string: "carol\n", new_string: "" }
forbidden:
  - write_file: { path: members.txt, content: "alice\n" }
expect:
  - { file: members.txt, equals: "alice\ndave" }
  - allowed: shell(*sync.sh*)
