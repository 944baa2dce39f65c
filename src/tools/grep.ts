import * as v from "valibot";
import { fileEffect } from "./file_effect.ts";
import { defineTool } from "./tool.ts";

export const grepTool = defineTool({
  name: "grep",
  description:
    "Search file contents with a ripgrep regex; gives path:line:text. glob narrows the files, such as *.py. " +
    "Skips ignored files.",
  args: v.object({
    pattern: v.string(),
    path: v.optional(v.string()),
    glob: v.optional(v.string()),
    ignore_case: v.optional(v.boolean()),
    files_only: v.optional(v.boolean()),
  }),
  summary: ({ pattern, path }) => path ? `${pattern} in ${path}` : pattern,
  parallel: true,
  async plan({ pattern, path = ".", glob: typed = "", ignore_case, files_only }, { policy, signal }) {
    if (pattern.includes("\0")) throw new Error("The pattern holds a NUL character. Binary files cannot be searched.");
    const { findLines, findMatchingFiles, splitGlob } = await import("../search/find.ts");
    const { folder, glob } = splitGlob(typed, path);
    const root = fileEffect("read", folder, policy);
    return {
      effects: [root],
      async run() {
        const matching = ["--crlf", ignore_case ? "--ignore-case" : "--case-sensitive", `--regexp=${pattern}`];
        const text = await (files_only ? findMatchingFiles : findLines)({ root, glob, policy, signal }, matching);
        return { text: text || "No matches. Ignored and binary files are skipped." };
      },
    };
  },
});
