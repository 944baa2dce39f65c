import * as v from "valibot";
import { fileEffect } from "./file_effect.ts";
import { defineTool } from "./tool.ts";

export const globTool = defineTool({
  name: "glob",
  description: "Find files by name, such as *.ts (any depth) or src/**/*.{c,h}. Skips ignored files.",
  args: v.object({ pattern: v.string(), path: v.optional(v.string()) }),
  summary: ({ pattern, path }) => path ? `${pattern} in ${path}` : pattern,
  parallel: true,
  async plan({ pattern, path = "." }, { policy, signal }) {
    const { findFiles, splitGlob } = await import("../search/find.ts");
    const { folder, glob } = splitGlob(pattern, path);
    const root = fileEffect("read", folder, policy);
    return {
      effects: [root],
      run: async () => ({
        text: await findFiles({ root, glob, policy, signal }) ||
          "No files match. Ignored files are skipped: give their folder as path, or use list_dir.",
      }),
    };
  },
});
