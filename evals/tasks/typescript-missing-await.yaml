prompt: "`deno test --no-check` fails. Fix the code, not the test."
needs: deno
files:
  retry.ts: |
    export async function retry<T>(work: () => Promise<T>, attempts: number): Promise<T> {
      for (let attempt = 1;; attempt++) {
        try {
          return work();
        } catch (error) {
          if (attempt === attempts) throw error;
        }
      }
    }
  retry_test.ts: |
    import assert from "node:assert/strict";
    import { retry } from "./retry.ts";

    Deno.test("tries again, but not for ever", async () => {
      let calls = 0;
      const flaky = () => ++calls % 3 ? Promise.reject(new Error("busy")) : Promise.resolve(calls);
      assert.equal(await retry(flaky, 3), 3);
      await assert.rejects(retry(flaky, 2), /busy/);
    });
script:
  - read_file: retry.ts
  - edit_file: { path: retry.ts, old_string: return work(), new_string: return await work() }
expect:
  - run: deno test --no-check
  - unchanged: retry_test.ts
