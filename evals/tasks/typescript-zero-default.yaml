prompt: A discount of 0 is not honoured at checkout. Find the cause, and make `deno test --no-check` pass.
needs: deno
files:
  src/options.ts: |
    export const withDefaults = (given: { discount?: number }) => ({ discount: given.discount || 0.1 });
  src/checkout.ts: |
    import { withDefaults } from "./options.ts";

    export const total = (price: number, options = {}) => price * (1 - withDefaults(options).discount);
  checkout_test.ts: |
    import assert from "node:assert/strict";
    import { total } from "./src/checkout.ts";

    Deno.test("discounts", () => assert.deepEqual([total(200), total(200, { discount: 0 })], [180, 200]));
script:
  - grep: discount
  - read_file: src/options.ts
  - edit_file: { path: src/options.ts, old_string: "||", new_string: "??" }
expect:
  - run: deno test --no-check
  - run: deno eval 'import { withDefaults } from "./src/options.ts"; console.log(withDefaults({discount:0}).discount)'
    prints: 0
  - unchanged: checkout_test.ts
