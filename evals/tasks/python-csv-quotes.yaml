prompt: The report crashes on names that hold a comma. Make `python3 -m unittest` pass without changing the test.
needs: python3 --version
files:
  report.py: |
    def totals(text):
        result = {}
        for name, amount in (line.split(",") for line in text.splitlines()):
            result[name] = result.get(name, 0) + int(amount)
        return result
  test_report.py: |
    import unittest
    from report import totals

    class ReportTest(unittest.TestCase):
        def test_quoted_fields(self):
            text = '"Acme, Inc.",5\n"The ""Best"" Shop",1\n"Acme, Inc.",2\n'
            self.assertEqual(totals(text), {"Acme, Inc.": 7, 'The "Best" Shop': 1})
script:
  - read_file: report.py
  - edit_file:
      path: report.py
      edits:
        - { old_string: def totals, new_string: "import csv\n\ndef totals" }
        - { old_string: '(line.split(",") for line in text.splitlines())', new_string: csv.reader(text.splitlines()) }
expect:
  - run: python3 -B -m unittest
  - unchanged: test_report.py
