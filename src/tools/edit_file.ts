import * as v from "valibot";
import { planChange } from "./file_change.ts";
import { defineTool } from "./tool.ts";

const MAX_LISTED_LINES = 10;

const edit = v.object({ old_string: v.string(), new_string: v.string(), replace_all: v.optional(v.boolean()) });

export const editFileTool = defineTool({
  name: "edit_file",
  description: "Replace old_string with new_string in a file that you have read. Copy old_string exactly, without " +
    "line numbers; it must be unique unless replace_all. For several changes pass edits instead: in order, all or none.",
  args: v.object({ path: v.string(), ...v.partial(edit).entries, edits: v.optional(v.array(edit)) }),
  summary: ({ path }) => path,
  plan({ path, edits = [], ...single }, context) {
    // Some models fill every field, and leave the form that they do not use empty.
    if (edits.length === 0 || single.old_string || single.new_string) {
      if (!v.is(edit, single)) throw new Error("Give both old_string and new_string, or a list of them in edits.");
      if (edits.length) throw new Error("Give either old_string and new_string, or edits. Put every change in edits.");
      edits = [single];
    }
    return planChange(path, context, {
      make: (target) => context.files.edit(target, edits),
      report({ lines, before, after }, shown) {
        if (before === after) return `${shown} already has that text, so it is unchanged.`;
        const listed = lines.slice(0, MAX_LISTED_LINES).join(", ") + (lines.length > MAX_LISTED_LINES ? ", …" : "");
        return `Edited ${shown} ${lines.length > 1 ? `in ${lines.length} places, at lines` : "at line"} ${listed}.`;
      },
      isWhole: false,
    });
  },
});
