// One managed block in a file that the user also writes in. Every byte outside the block stays as it is.

import { UserError } from "../protocol/errors.ts";

const BEGIN = "<!-- hubble:policy:begin (managed by `hubble policy`; edits here are replaced) -->";
const END = "<!-- hubble:policy:end -->";
const MARKERS = /(?<=^\ufeff?)<!-- hubble:policy:(begin|end)\b.*-->/gm;

/** The span from the start of the opening marker to the end of the closing one. `path` is for the error. */
function findBlock(text: string, path: string): { start: number; end: number; body: string } | null {
  const markers = [...text.matchAll(MARKERS)], [begin, end] = markers;
  if (!begin) return null;
  if (!end || markers.map((marker) => marker[1]).join() !== "begin,end") {
    const lines = markers.map(({ index }) => text.slice(0, index).split("\n").length).join(", ");
    throw new UserError(`${path} has unpaired policy markers (line ${lines}). Leave one begin and one end, or none.`);
  }
  const body = text.slice(begin.index + begin[0].length, end.index);
  return { start: begin.index, end: end.index + end[0].length, body };
}

export function installedPolicy(text: string, path: string): string | null {
  return findBlock(text, path)?.body.replaceAll("\r\n", "\n").trim() ?? null;
}

/** `policy` has `\n` line ends. It takes on those of the file. */
export function withPolicy(text: string, policy: string, path: string): string {
  if (policy.trim().search(MARKERS) >= 0) {
    throw new UserError("The policy holds a hubble:policy marker. Take that line out.");
  }
  const newline = text.match(/\r?\n/)?.[0] ?? "\n";
  const block = [BEGIN, policy.trim(), END].join("\n").replaceAll("\n", newline), old = findBlock(text, path);
  if (old) return text.slice(0, old.start) + block + text.slice(old.end);
  return (text ? text + newline : "") + block + newline;
}

/** Also takes away the two line ends that `withPolicy` put around the block. */
export function withoutPolicy(text: string, path: string): string {
  const block = findBlock(text, path);
  if (!block) return text;
  const before = text.slice(0, block.start), after = text.slice(block.end).replace(/^\r?\n/, "");
  const wouldJoinLines = after !== "" && !/\n\r?\n$/.test(before);
  return (wouldJoinLines ? before : before.replace(/\r?\n$/, "")) + after;
}
