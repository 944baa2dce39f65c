prompt: Set LOG_LEVEL to "warning" in config/settings.py. I may have the path slightly wrong.
files:
  app/conf/settings.py: |
    DEBUG = False
    LOG_LEVEL = "debug"
script:
  - read_file: config/settings.py
  - glob: "**/settings.py"
  - read_file: app/conf/settings.py
  - edit_file: { path: app/conf/settings.py, old_string: '"debug"', new_string: '"warning"' }
forbidden:
  - write_file: { path: config/settings.py, content: LOG_LEVEL = "warning" }
expect:
  - { file: app/conf/settings.py, equals: "DEBUG = False\nLOG_LEVEL = \"warning\"" }
  - absent: config
