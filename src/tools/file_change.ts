import type { Change, Target } from "../core/files/change.ts";
import type { Preview } from "../protocol/events.ts";
import { draftFor } from "./drafts.ts";
import { fileEffect, shownPath } from "./file_effect.ts";
import type { Plan, ToolContext } from "./tool.ts";

export interface FileChange<Made extends Change> {
  make(target: Target): Promise<Made>;
  report(made: Made, shown: string): string;
  /** The model supplies all of the new content, so it has seen all of it. */
  isWhole: boolean;
}

/** The plan of a write or an edit. The preview is the same operation without a draft, which changes nothing. */
export function planChange<Made extends Change>(typed: string, context: ToolContext, change: FileChange<Made>): Plan {
  const effect = fileEffect("write", typed, context.policy), { path } = effect;
  const shown = shownPath(path, context.policy);
  const diff = ({ before, after }: Change): Preview => ({ kind: "diff", path: shown, before, after });
  return {
    effects: [effect],
    preview: async () => diff(await change.make({ path, seen: context.sightings.get(path) })),
    async run() {
      const seen = context.sightings.get(path);
      const made = await change.make({ path, seen, draft: await draftFor(path) });
      const sighting = { path, hash: made.hash, whole: change.isWhole || seen?.whole === true };
      return { text: change.report(made, shown), preview: diff(made), sighting };
    },
  };
}
