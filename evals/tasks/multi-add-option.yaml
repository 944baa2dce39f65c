prompt: Give the command a --reverse flag that prints the words in descending order, and mention it in the README.
needs: python3 --version
files:
  cli.py: |
    import argparse
    from words import arrange

    parser = argparse.ArgumentParser()
    parser.add_argument("words", nargs="+")
    args = parser.parse_args()
    print(" ".join(arrange(args.words)))
  words.py: |
    def arrange(words):
        return sorted(set(words), key=str.lower)
  README.md: |
    `python3 cli.py WORD...` prints the distinct words in order.
script:
  - read_file: cli.py
  - edit_file:
      path: cli.py
      edits:
        - { old_string: "args = ", new_string: "parser.add_argument(\"--reverse\", action=\"store_true\")\nargs = " }
        - { old_string: (args.words), new_string: "(args.words, args.reverse)" }
  - read_file: words.py
  - edit_file:
      path: words.py
      edits:
        - { old_string: arrange(words), new_string: "arrange(words, reverse=False)" }
        - { old_string: str.lower, new_string: "str.lower, reverse=reverse" }
  - shell: echo '`--reverse` turns the order round.' >> README.md
expect:
  - run: python3 -B cli.py --reverse b C a b && python3 -B cli.py b C a
    prints: "C b a\na b C"
  - { file: README.md, contains: --reverse }
