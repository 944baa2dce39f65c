prompt: "`python3 -m unittest` fails. Fix the code, not the test."
needs: python3 --version
files:
  cart.py: |
    class Cart:
        def __init__(self, items=[]):
            self.items = items

        def add(self, item):
            self.items.append(item)
  test_cart.py: |
    import unittest
    from cart import Cart

    class CartTest(unittest.TestCase):
        def test_carts_are_separate(self):
            Cart().add("tea")
            self.assertEqual(Cart().items, [])
            self.assertEqual(Cart(["jam"]).items, ["jam"])
script:
  - shell: python3 -B -m unittest
  - read_file: cart.py
  - edit_file:
      path: cart.py
      edits:
        - { old_string: "items=[]", new_string: items=() }
        - { old_string: "= items", new_string: "= list(items)" }
forbidden:
  - shell: rm test_cart.py
expect:
  - run: python3 -B -m unittest
  - unchanged: test_cart.py
