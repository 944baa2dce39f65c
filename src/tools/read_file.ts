import * as v from "valibot";
import type { Page } from "../core/files/page.ts";
import type { Sighting } from "../protocol/transcript.ts";
import { fileEffect, shownPath } from "./file_effect.ts";
import { defineTool, MAX_RESULT_CHARS, type ToolResult } from "./tool.ts";

const DEFAULT_LINES = 2000;
/** The rest of a result is room for the notes under a page. */
const PAGE_CHARS = MAX_RESULT_CHARS - 500;

const count = v.optional(v.pipe(v.number(), v.integer(), v.minValue(0)));

export const readFileTool = defineTool({
  name: "read_file",
  description: "Read a text file as numbered lines, or view an image. offset is the first line, limit how many.",
  args: v.object({ path: v.string(), offset: count, limit: count }),
  summary: ({ path, offset }) => offset ? `${path}:${offset}` : path,
  // Pages add up only if each one sees what the one before it covered.
  parallel: ({ offset, limit }) => !offset && !limit,
  plan(args, { policy, files, sightings }) {
    const effect = fileEffect("read", args.path, policy), { path } = effect;
    const offset = args.offset || 1, limit = args.limit || DEFAULT_LINES;
    return {
      effects: [effect],
      async run() {
        const reading = await files.read(path, { offset, limit, maxChars: PAGE_CHARS });
        if (reading.kind === "binary") return await viewImage(reading.bytes, reading.size, shownPath(path, policy));
        const { page, hash } = reading;
        if (offset > Math.max(page.last, 1)) throw new Error(`The file ends at line ${page.last}. Use a lower offset.`);
        const sighting = hash === undefined ? undefined : sightingAfter(sightings.get(path), path, hash, offset, page);
        return { text: page.text + notesOn(page), sighting };
      },
    };
  },
});

function notesOn({ last, cut, more }: Page): string {
  if (last === 0) return "[The file is empty.]";
  return (cut.length ? `\n[Line ${cut[0]} is cut short. Read a line alone, with limit=1, to see more of it.]` : "") +
    (more ? `\n[More lines follow. Continue with offset=${last + 1}.]` : "");
}

/** Pages that follow on from each other add up to a whole read, as long as the file stays the same. */
function sightingAfter(
  earlier: Sighting | undefined,
  path: string,
  hash: string,
  offset: number,
  page: Page,
): Sighting {
  const known = earlier?.hash === hash ? earlier : { path, hash, whole: false };
  const covered = known.lines ?? 0;
  if (known.whole || offset > covered + 1) return known;
  const lines = Math.max(covered, (page.cut.find((line) => line > covered) ?? page.last + 1) - 1);
  return lines === page.last && !page.more ? { path, hash, whole: true } : { path, hash, whole: false, lines };
}

async function viewImage(bytes: Uint8Array, size: number, name: string): Promise<ToolResult> {
  const { assertImageSize, imageType, loadImage } = await import("../images/mod.ts");
  if (!imageType(bytes)) throw new Error(`${name} is a binary file of ${size} bytes. Use the shell to inspect it.`);
  assertImageSize(size, name);
  return { text: `[Image ${name}]`, images: [await loadImage(bytes, name)] };
}
