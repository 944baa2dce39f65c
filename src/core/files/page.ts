// A window of numbered lines. It holds no more of a file than it shows, however long the file or its lines.

export const MAX_LINE_CHARS = 2000;
const BASE64_RUN = /[A-Za-z0-9+/]{200,}=*/g;

export interface PageRequest {
  /** The first line, counted from 1. */
  offset: number;
  limit: number;
  maxChars: number;
}

export interface Page {
  text: string;
  /** The last line shown. If the file ends before `offset`, its last line. */
  last: number;
  /** The lines of which a part was left out. */
  cut: number[];
  more: boolean;
}

export function numbered(number: number, line: string): string {
  return `${number}\t${line}`;
}

export function readPage(chunks: Iterable<string>, request: PageRequest, file: { path: string; size: number }): Page {
  const { offset, limit, maxChars } = request;
  // Asking for one line is the way to see more of a long one.
  const width = limit === 1 || file.size <= maxChars ? maxChars : MAX_LINE_CHARS;
  const hidesBase64 = limit > 1 && file.path.endsWith(".ipynb");
  const shown: string[] = [];
  const page: Page = { text: "", last: 0, cut: [], more: false };
  let room = maxChars;
  for (const { number, head, length } of linesFrom(chunks, offset, width)) {
    if (number >= offset) {
      const kept = hidesBase64 ? head.replace(BASE64_RUN, "[… base64 left out …]") : head;
      const line = numbered(number, length > width ? `${kept}[… ${length - width} more characters]` : kept);
      room -= line.length + 1;
      page.more = shown.length === limit || (room < 0 && shown.length > 0);
      if (page.more) break;
      if (length > width || kept !== head) page.cut.push(number);
      shown.push(line);
    }
    page.last = number;
  }
  return { ...page, text: shown.join("\n").toWellFormed() };
}

/** Each line from `offset` on, cut to `width`. Of those before it, only the last one of the file. */
function* linesFrom(chunks: Iterable<string>, offset: number, width: number) {
  let number = 1, head = "", length = 0, endsInCr = false;
  for (const chunk of chunks) {
    for (let start = 0; start < chunk.length;) {
      const found = chunk.indexOf("\n", start);
      const end = found < 0 ? chunk.length : found;
      length += end - start;
      if (number >= offset && end > start) {
        head += chunk.slice(start, Math.min(end, start + width - head.length));
        endsInCr = chunk[end - 1] === "\r";
      }
      if (found < 0) break;
      if (endsInCr) head = head.slice(0, --length);
      if (number >= offset) yield { number, head, length };
      number++, head = "", length = 0, endsInCr = false, start = end + 1;
    }
  }
  if (length > 0) yield { number, head, length };
  else if (number <= offset) yield { number: number - 1, head, length };
}
