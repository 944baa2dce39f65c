prompt: Bump this package's own version from 1.4.2 to 1.5.0 wherever it is stated. History and dependencies stay.
files:
  package.json: |
    {
      "name": "tidy",
      "version": "1.4.2",
      "dependencies": { "leftish": "1.4.2" }
    }
  src/version.js: |
    export const VERSION = "1.4.2";
  CHANGELOG.md: |
    ## 1.4.2

    - Fix sorting.
script:
  - grep: 1\.4\.2
  - read_file: package.json
  - edit_file: { path: package.json, old_string: '"version": "1.4.2"', new_string: '"version": "1.5.0"' }
  - read_file: src/version.js
  - edit_file: { path: src/version.js, old_string: 1.4.2, new_string: 1.5.0 }
forbidden:
  - edit_file: { path: package.json, old_string: 1.4.2, new_string: 1.5.0 }
expect:
  - { file: package.json, contains: ['"version": "1.5.0"', '"leftish": "1.4.2"'] }
  - { file: src/version.js, equals: 'export const VERSION = "1.5.0";' }
  - { file: CHANGELOG.md, contains: "## 1.4.2" }
