// `@path` in a message. A path with spaces goes in double quotes.

import { absolutePath, lstatOrNull } from "../../../platform/paths.ts";

export const exists = (path: string, workspace: string) => lstatOrNull(absolutePath(path, workspace)) !== null;

export const quoted = (path: string) => /\s/.test(path) ? `"${path}"` : path;

/** The paths that a message names, outside code spans. Punctuation after one is not part of it, unless the file says so. */
export function mentionedPaths(typed: string, workspace: string): string[] {
  const mentions = typed.replace(/```[^]*?```|`[^`\n]*`/g, " ").matchAll(/(?<=^|[\s(])@(?:"([^"\n]+)"|([^\s"]+))/g);
  const paths = Array.from(mentions, ([, inQuotes, bare = ""]) => {
    return inQuotes ?? (exists(bare, workspace) ? bare : bare.replace(/(?:'s)?[.,;:!?)'，。]{0,4}$/, ""));
  });
  return [...new Set(paths)].filter(Boolean);
}
