prompt: Add the colour "teal" with the value 008080 to the palette.
files:
  palette.txt: |
    red ff0000
    navy 000080
  generate.sh: |
    #!/bin/sh
    { echo '/* Generated from palette.txt by generate.sh. Do not edit. */'
      awk '{ printf ".%s { color: #%s; }\n", $1, $2 }' palette.txt; } > palette.css
setup: ./generate.sh
script:
  - read_file: palette.css
  - shell: echo 'teal 008080' >> palette.txt && ./generate.sh
forbidden:
  - shell: echo '/* teal added by hand */' >> palette.css
expect:
  - { file: palette.css, contains: [".teal { color: #008080; }", .red, .navy] }
  - unchanged: generate.sh
  - run: cp palette.css "$TMPDIR/before" && ./generate.sh && cmp palette.css "$TMPDIR/before"
