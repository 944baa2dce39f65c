import * as v from "valibot";
import { fileEffect } from "./file_effect.ts";
import { defineTool } from "./tool.ts";

const MARKS = { file: "", folder: "/", link: "@" };

export const listDirTool = defineTool({
  name: "list_dir",
  description: "List a folder, ignored files included. Folders end in /, links in @.",
  args: v.object({ path: v.optional(v.string()) }),
  summary: ({ path }) => path || ".",
  parallel: true,
  plan({ path = "." }, { policy, files }) {
    const effect = fileEffect("read", path, policy);
    return {
      effects: [effect],
      async run() {
        const [{ listing, Shortlist }, { visibility }, entries] = await Promise.all([
          import("../search/shortlist.ts"),
          import("../search/visibility.ts"),
          files.list(effect.path),
        ]);
        const marks = new Map(entries.map(({ name, kind }) => [name, MARKS[kind]]));
        const list = new Shortlist(visibility(effect, policy));
        for (const name of marks.keys()) list.offer(name);
        const names = list.names().map((name) => name + marks.get(name));
        return { text: listing(names, "Use glob to find the ones you need.") || "Nothing to list." };
      },
    };
  },
});
