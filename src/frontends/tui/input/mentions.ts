// `@path` in a message. A path with spaces goes in double quotes.

import { isAbsolute } from "node:path";
import { absolutePath, lstatOrNull } from "../../../platform/paths.ts";

export const exists = (path: string, workspace: string) => lstatOrNull(absolutePath(path, workspace)) !== null;

export const quoted = (path: string) => /\s/.test(path) ? `"${path}"` : path;

/** A place in the file, such as `:12:5` or `#L2-L9`, and the sentence's punctuation. */
const AFTER_PATH = /(?:(?::|#L)\d{1,9}(?:[-:]L?\d{1,9})?)?(?:'s)?[.,;:!?)'，。]{0,4}$/;

/** The paths that a message names, outside code spans. What follows one is not part of it, unless the file says so. */
export function mentionedPaths(typed: string, workspace: string): string[] {
  const mentions = typed.replace(/```[^]*?```|`[^`\n]*`/g, " ").matchAll(/(?<=^|[\s(])@(?:"([^"\n]+)"|([^\s"]+))/g);
  const paths = Array.from(mentions, ([, inQuotes, bare = ""]) => {
    return inQuotes ?? (exists(bare, workspace) ? bare : bare.replace(AFTER_PATH, ""));
  });
  return [...new Set(paths)].filter(Boolean);
}

export const isImageName = (path: string) => /\.(png|jpe?g|gif|webp|bmp)$/i.test(path);

/** The image that a paste names, if it is what a terminal sends for a dragged file: a path, quoted or escaped. */
export function draggedImage(pasted: string): string | undefined {
  if (pasted.length > 4096) return;
  const text = pasted.trim(), bare = text.replace(/^(["'])(.*)\1$/, "$2").replaceAll("'\\''", "'");
  const paths = [bare, text.replace(/\\(.)/g, "$1"), ...pathOfUrl(bare)];
  return paths.find((path) => isAbsolute(path) && isImageName(path) && !path.includes('"') && lstatOrNull(path));
}

function pathOfUrl(text: string): string[] {
  try {
    return [decodeURIComponent(text.replace(/^file:\/\/(\/(?=\w:))?/, ""))];
  } catch {
    return [];
  }
}
