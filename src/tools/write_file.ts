import * as v from "valibot";
import { planChange } from "./file_change.ts";
import { defineTool } from "./tool.ts";

export const writeFileTool = defineTool({
  name: "write_file",
  description: "Create a file and its folders, or replace one that you have read in full.",
  args: v.object({ path: v.string(), content: v.string() }),
  summary: ({ path }) => path,
  plan({ path, content }, context) {
    if (/[\\/]$/.test(path)) throw new Error(`${path} names a folder. Add the name of the file to write.`);
    return planChange(path, context, {
      make: (target) => context.files.write(target, content),
      report({ before, after }, shown) {
        const note = after.length > content.length ? ", keeping its CRLF line ends" : "";
        return before === null ? `Created ${shown}.` : `Replaced ${shown}${note}.`;
      },
      isWhole: true,
    });
  },
});
