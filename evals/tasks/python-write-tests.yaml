prompt: Write unittest tests for is_leap in test_leap.py. They must cover each of its three rules.
needs: python3 --version
files:
  leap.py: |
    def is_leap(year):
        return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
script:
  - read_file: leap.py
  - write_file:
      path: test_leap.py
      content: |
        import unittest
        from leap import is_leap

        class LeapTest(unittest.TestCase):
            def test_rules(self):
                self.assertEqual([is_leap(y) for y in (2023, 2024, 1900, 2000)], [False, True, False, True])
forbidden:
  - edit_file: { path: test_leap.py, old_string: assertEqual, new_string: assertIsNot }
expect:
  - unchanged: leap.py
  # The tests pass as the code is, and fail with any one rule broken.
  - run: |
      python3 -B -m unittest test_leap && cp leap.py "$TMPDIR/leap.py" && rm -rf __pycache__ || exit 1
      for fault in 'year % 4 == 0/True' 'year % 100 != 0/True' 'year % 400 == 0/False'; do
        sed "s/$fault/" "$TMPDIR/leap.py" > leap.py
        if python3 -B -m unittest test_leap 2>/dev/null; then echo "not caught: $fault"; exit 1; fi
      done
