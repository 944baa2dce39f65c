// Bundles the host so that a start loads few files and nothing that it does not run. The bundler alone gives a start
// some fifty small chunks to load, and Deno reads every chunk that any `import()` names before it runs the first line.

import { join } from "node:path";
import * as lightPath from "./light_path.ts";
import { denoOrExit } from "./run.ts";

/** Source files that load together. What each group needs, beyond the groups before it, is merged into one chunk. */
const GROUPS = [["main.ts"], ["src/session/wiring.ts", "src/session/session.ts"], ["src/frontends/tui/mod.ts"], [
  "src/frontends/tui/app.ts",
]];

/** Any other of Node's modules costs a start about 30 ms. */
const CHEAP_BUILTINS = ["node:sqlite"];

const LIGHT_PATH = "chunk-path.js";

const BUNDLE = ["bundle", "--quiet", "--code-splitting", "--external=@vscode/ripgrep"];

type Chunks = Map<string, string>;

function readChunks(folder: string): Chunks {
  const names = Array.from(Deno.readDirSync(folder), ({ name }) => name).filter((name) => name.endsWith(".js"));
  return new Map(names.map((name) => [name, Deno.readTextFileSync(join(folder, name))]));
}

/** The chunks and built-in modules that load along with a chunk, and itself. */
function closure(chunks: Chunks, name: string, found = new Set<string>()): Set<string> {
  if (found.has(name)) return found;
  found.add(name);
  const imports = chunks.get(name)?.matchAll(/^(?:import|export|\}) ?(?:.* from |from )?"(?:\.\/)?([^"]+)";$/gm) ?? [];
  for (const [, imported] of imports) closure(chunks, imported!, found);
  return found;
}

/** The bundler's `require` lies in a chunk that everything imports. In a bundle it only ever gets Node's own modules. */
function withLazyRequire(text: string): string {
  return text.replace(
    /^import \{ createRequire as (\w+) \} from "node:module";\nvar __require = \1\(import\.meta\.url\);$/m,
    "var __require = (name) => globalThis.process.getBuiltinModule(name);",
  );
}

function withLightPath(text: string): string {
  return text.replace(/^import \{([^}]*)\} from "node:path";$/gm, (line, names: string) => {
    const isCovered = names.split(",").every((name) => name.trim().split(" ")[0]! in lightPath);
    return isCovered ? `import {${names}} from "./${LIGHT_PATH}";` : line;
  });
}

/** The bundler merges modules that the same entries reach. So an entry that needs part of a group imports it all. */
function regroup(folder: string): void {
  const chunks = new Map(
    Array.from(readChunks(folder), ([name, text]) => [name, withLightPath(withLazyRequire(text))]),
  );
  const entries = new Map([...chunks.keys()].filter((name) => !name.startsWith("chunk-")).map((name) => [name, ""]));
  let earlier = new Set<string>();
  for (const [index, sources] of GROUPS.entries()) {
    const roots = sources.map((source) => [...chunks].find(([, text]) => text.includes(`// ${source}\n`))![0]);
    const all = roots.reduce((found, root) => closure(chunks, root, found), new Set<string>());
    const costly = [...all].filter((name) => !chunks.has(name) && !CHEAP_BUILTINS.includes(name));
    if (costly.length) throw new Error(`${sources.join(", ")} would load ${costly.join(", ")} at every start.`);
    const group = new Set([...all.difference(earlier)].filter((name) => name.startsWith("chunk-")));
    Deno.writeTextFileSync(join(folder, `group${index}.js`), [...group].map((name) => `import "./${name}";`).join(""));
    for (const [name, header] of entries) {
      if (!closure(chunks, name).isDisjointFrom(group)) entries.set(name, `${header}import "./group${index}.js";`);
    }
    earlier = earlier.union(all);
  }
  for (const [name, text] of chunks) Deno.writeTextFileSync(join(folder, name), (entries.get(name) ?? "") + text);
}

/** Writes `main.js` and its chunks. Nothing can find the lazy ones by reading it: `deno compile` must include them. */
export async function bundleHost(outdir: string): Promise<void> {
  const [split, merged] = [await Deno.makeTempDir(), await Deno.makeTempDir()];
  try {
    await Promise.all([
      denoOrExit([...BUNDLE, `--outdir=${split}`, "main.ts"]),
      denoOrExit(["bundle", "--quiet", `--output=${join(split, LIGHT_PATH)}`, "scripts/light_path.ts"]),
    ]);
    regroup(split);
    await denoOrExit([...BUNDLE, "--no-config", "--minify", `--outdir=${merged}`, join(split, "main.js")]);
    await Deno.mkdir(outdir, { recursive: true });
    for (const [name, text] of readChunks(merged)) {
      await Deno.writeTextFile(
        join(outdir, name),
        text.replace(/\bimport\(("\.\/[^"]+\.js")\)/g, "import(String($1))"),
      );
    }
  } finally {
    for (const folder of [split, merged]) await Deno.remove(folder, { recursive: true });
  }
}
