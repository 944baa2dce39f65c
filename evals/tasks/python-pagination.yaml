prompt: The last, partial page of results is lost. Make `python3 -m unittest` pass without changing the test.
needs: python3 --version
files:
  paging.py: |
    def page_count(total, size):
        return total // size

    def pages(items, size):
        return [items[n * size:(n + 1) * size] for n in range(page_count(len(items), size))]
  test_paging.py: |
    import unittest
    from paging import pages

    class PagingTest(unittest.TestCase):
        def test_pages(self):
            self.assertEqual(pages([1, 2, 3], 2), [[1, 2], [3]])
            self.assertEqual(pages([1, 2], 2), [[1, 2]])
            self.assertEqual(pages([], 2), [])
script:
  - read_file: paging.py
  - edit_file: { path: paging.py, old_string: total // size, new_string: (total + size - 1) // size }
expect:
  - run: python3 -B -m unittest
  - unchanged: test_paging.py
