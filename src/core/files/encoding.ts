// Bytes to text and back without loss: `encode(decode(bytes))` gives the same bytes, whatever they were.

export interface Decoded {
  /** Without the BOM. In damaged UTF-8, each stray byte is a lone surrogate from U+DC80 up. */
  text: string;
  /** `latin1` is Windows-1252, which gives every byte a character, so other legacy encodings pass through it whole. */
  encoding: "utf-8" | "utf-16le" | "utf-16be" | "latin1";
  bom: boolean;
}

const BOM = "\ufeff";
const STRAY_BASE = 0xdc00;
/** Git looks as far for a NUL. */
const SNIFFED_CHARS = 8000;

/** Null for a binary file. */
export function decode(bytes: Uint8Array): Decoded | null {
  const mark = bytes[0]! << 8 | bytes[1]!;
  let encoding: Decoded["encoding"] = mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : "utf-8";
  if (encoding === "utf-8" && bytes.subarray(0, SNIFFED_CHARS).includes(0)) return null;
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    if (encoding !== "utf-8") return null;
    if (!isMostlyUtf8(bytes)) encoding = "latin1";
    text = encoding === "latin1" ? new TextDecoder(encoding).decode(bytes) : decodeDamaged(bytes);
  }
  if (encoding.startsWith("utf-16") && text.slice(0, SNIFFED_CHARS).includes("\0")) return null;
  const bom = text.startsWith(BOM);
  return { text: bom ? text.slice(1) : text, encoding, bom };
}

export function encode({ text, encoding, bom }: Decoded): Uint8Array<ArrayBuffer> {
  if (bom) text = BOM + text;
  if (encoding === "utf-8") return encodeUtf8(text);
  if (encoding === "latin1") return encodeLatin1(text);
  const view = new DataView(new ArrayBuffer(text.length * 2));
  for (let i = 0; i < text.length; i++) view.setUint16(i * 2, text.charCodeAt(i), encoding === "utf-16le");
  return new Uint8Array(view.buffer);
}

function decodeLeniently(bytes: Uint8Array): string {
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
}

function isMostlyUtf8(bytes: Uint8Array): boolean {
  const text = decodeLeniently(bytes);
  let lead = 0;
  for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) > 0x7f) lead += text[i] === "\ufffd" ? -1 : 1;
  return lead >= 0;
}

function decodeDamaged(bytes: Uint8Array): string {
  const parts = [];
  let start = 0;
  for (let i = 0; i < bytes.length;) {
    const length = sequenceLength(bytes, i);
    if (length === 0) {
      parts.push(decodeLeniently(bytes.subarray(start, i)), String.fromCharCode(STRAY_BASE + bytes[i]!));
      start = i + 1;
    }
    i += length || 1;
  }
  return parts.join("") + decodeLeniently(bytes.subarray(start));
}

/** The length of the well-formed UTF-8 sequence at `at`, or 0. The ranges are those of RFC 3629. */
function sequenceLength(bytes: Uint8Array, at: number): number {
  const first = bytes[at]!;
  const length = first < 0x80 ? 1 : first < 0xc2 ? 0 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : first < 0xf5 ? 4 : 0;
  for (let i = 1; i < length; i++) {
    const low = i === 1 && first === 0xe0 ? 0xa0 : i === 1 && first === 0xf0 ? 0x90 : 0x80;
    const high = i === 1 && first === 0xed ? 0x9f : i === 1 && first === 0xf4 ? 0x8f : 0xbf;
    if (!(bytes[at + i]! >= low && bytes[at + i]! <= high)) return 0;
  }
  return length;
}

function encodeUtf8(text: string): Uint8Array<ArrayBuffer> {
  const encoder = new TextEncoder();
  if (text.isWellFormed()) return encoder.encode(text);
  const bytes = new Uint8Array(text.length * 3);
  let size = 0;
  text.split(/([\udc80-\udcff])/u).forEach((part, i) => {
    if (i % 2) bytes[size++] = part.charCodeAt(0) - STRAY_BASE;
    else size += encoder.encodeInto(part, bytes.subarray(size)).written;
  });
  return bytes.subarray(0, size);
}

function encodeLatin1(text: string): Uint8Array<ArrayBuffer> {
  const alphabet = new TextDecoder("latin1").decode(Uint8Array.from({ length: 256 }, (_, byte) => byte));
  return new Uint8Array(text.length).map((_, i) => {
    const byte = text.charCodeAt(i) < 0x80 ? text.charCodeAt(i) : alphabet.indexOf(text[i]!);
    if (byte >= 0) return byte;
    const char = String.fromCodePoint(text.codePointAt(i)!);
    throw new Error(
      `The file is in Latin-1 (Windows-1252), which cannot hold "${char}". Nothing was changed. ` +
        "Write it as an escape, or convert the file to UTF-8 first.",
    );
  });
}
