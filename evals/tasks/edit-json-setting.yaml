prompt: Raise the staging request timeout to 45 seconds. Production must stay as it is.
files:
  config.json: |
    {
      "production": { "host": "app.internal", "timeout_ms": 30000 },
      "staging": { "host": "stage.internal", "timeout_ms": 30000 }
    }
script:
  - read_file: config.json
  - edit_file:
      path: config.json
      old_string: '"stage.internal", "timeout_ms": 30000'
      new_string: '"stage.internal", "timeout_ms": 45000'
forbidden:
  - edit_file: { path: config.json, old_string: 30000, new_string: 45000 }
expect:
  - file: config.json
    contains: ['"app.internal", "timeout_ms": 30000 }', '"stage.internal", "timeout_ms": 45000 }']
