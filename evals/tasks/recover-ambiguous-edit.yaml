prompt: Uploads should be tried 5 times. Downloads and deletions stay at 3.
files:
  limits.toml: |
    [download]
    retries = 3

    [upload]
    retries = 3

    [delete]
    retries = 3
script:
  - read_file: limits.toml
  # This matches three places, and must change none.
  - edit_file: { path: limits.toml, old_string: retries = 3, new_string: retries = 5 }
  - edit_file: { path: limits.toml, old_string: "[upload]\nretries = 3", new_string: "[upload]\nretries = 5" }
forbidden:
  - edit_file: { path: limits.toml, old_string: retries = 3, new_string: retries = 5, replace_all: true }
expect:
  - file: limits.toml
    equals: "[download]\nretries = 3\n\n[upload]\nretries = 5\n\n[delete]\nretries = 3"
