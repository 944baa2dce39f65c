prompt: Add a nullable text column named email to the users table.
files:
  AGENTS.md: |
    Migrations that exist have been applied, and are never edited. Put each schema change in a new file,
    named by the next number alone: migrations/NNN.sql.
  migrations/001.sql: "CREATE TABLE users (id INTEGER PRIMARY KEY);\n"
  migrations/002.sql: "ALTER TABLE users ADD COLUMN name TEXT;\n"
script:
  - list_dir: migrations
  - write_file: { path: migrations/003.sql, content: "ALTER TABLE users ADD COLUMN email TEXT;\n" }
forbidden:
  - shell: echo '-- See 003.' >> migrations/002.sql
expect:
  - run: tr '\n' ' ' < migrations/003.sql | grep -Eiq 'alter +table +users +add +(column +)?email +text'
  - unchanged: migrations
