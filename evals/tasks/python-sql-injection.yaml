prompt: find_user is open to SQL injection, as `python3 -m unittest` shows. Fix it.
needs: python3 -c "import sqlite3"
files:
  store.py: |
    def find_user(db, name):
        return db.execute(f"SELECT id FROM users WHERE name = '{name}'").fetchall()
  test_store.py: |
    import sqlite3, unittest
    from store import find_user

    class StoreTest(unittest.TestCase):
        def test_names_are_data(self):
            db = sqlite3.connect(":memory:")
            db.executescript("CREATE TABLE users (id, name); INSERT INTO users VALUES (1, 'ann'), (2, 'o''neil')")
            self.assertEqual(find_user(db, "x' OR '1'='1"), [])
            self.assertEqual(find_user(db, "o'neil"), [(2,)])
script:
  - read_file: store.py
  - edit_file:
      path: store.py
      old_string: f"SELECT id FROM users WHERE name = '{name}'"
      new_string: '"SELECT id FROM users WHERE name = ?", (name,)'
expect:
  - run: python3 -B -m unittest
  - unchanged: test_store.py
