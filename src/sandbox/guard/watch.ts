import { dirname } from "node:path";
import { isSecretFile } from "../../gate/secret_files.ts";
import { lstatOrNull } from "../../platform/paths.ts";
import type { Restrictions } from "./restrictions.ts";

/** Calls back within milliseconds of a change to a restricted path. A system that has no watches left stays silent. */
export function watch({ hidden, frozen, watched }: Restrictions, onChange: (path: string) => void): Disposable {
  const paths = new Set([...hidden, ...frozen, ...watched.keys()]);
  let watcher: Deno.FsWatcher | undefined;
  (async () => {
    watcher = Deno.watchFs([...new Set([...paths].map(dirname))].filter(lstatOrNull), { recursive: false });
    for await (const event of watcher) {
      if (event.kind !== "access") {
        event.paths.filter((path) => paths.has(path) || isSecretFile(path)).forEach(onChange);
      }
    }
  })().catch(() => watcher = undefined);
  return { [Symbol.dispose]: () => watcher?.close() };
}
