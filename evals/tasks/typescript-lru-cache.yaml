prompt: The cache evicts entries that were just used, and `deno test --no-check` shows it. Fix the cache.
needs: deno
files:
  cache.ts: |
    export class Cache<V> {
      #entries = new Map<string, V>();
      constructor(readonly capacity: number) {}
      get(key: string): V | undefined {
        return this.#entries.get(key);
      }
      set(key: string, value: V): void {
        this.#entries.delete(key);
        this.#entries.set(key, value);
        if (this.#entries.size > this.capacity) this.#entries.delete(this.#entries.keys().next().value!);
      }
    }
  cache_test.ts: |
    import assert from "node:assert/strict";
    import { Cache } from "./cache.ts";

    Deno.test("evicts the least recently used", () => {
      const cache = new Cache<number>(2);
      cache.set("a", 0);
      cache.set("b", 1);
      cache.get("a");
      cache.get("missing");
      cache.set("c", 2);
      assert.deepEqual(["a", "b", "c"].map((key) => cache.get(key)), [0, undefined, 2]);
    });
script:
  - read_file: cache.ts
  - edit_file:
      path: cache.ts
      old_string: return this.#entries.get(key);
      new_string: |-
        if (this.#entries.has(key)) this.set(key, this.#entries.get(key)!);
            return this.#entries.get(key);
expect:
  - run: deno test --no-check
  - unchanged: cache_test.ts
