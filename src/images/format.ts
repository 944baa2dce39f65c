// What an image's bytes say about it before it is decoded.

export type ImageType = "image/png" | "image/jpeg" | "image/gif" | "image/webp" | "image/bmp";

const SIGNATURES: [ImageType, RegExp][] = [
  ["image/png", /^89504e470d0a1a0a/],
  ["image/jpeg", /^ffd8ff/],
  ["image/gif", /^474946383[79]61/],
  ["image/webp", /^52494646.{8}57454250/],
  // "BM" alone begins plenty of text, so the size of the second header must fit too.
  ["image/bmp", /^424d.{24}..000000/],
];

const PNG_END = Uint8Array.fromHex("0000000049454e44ae426082");
const JPEG_BASELINE = 0xc0;
const JPEG_END = 0xd9;

/** Goes by content, since names lie: APIs refuse an image whose stated type is wrong. */
export function imageType(bytes: Uint8Array): ImageType | undefined {
  const head = bytes.subarray(0, 18).toHex();
  return SIGNATURES.find(([, signature]) => signature.test(head))?.[0];
}

/** Whether the file runs to the end that its format gives it. Decoders fill a cut JPEG with grey, and read one frame. */
export function isComplete(bytes: Uint8Array, type: ImageType): boolean {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  switch (type) {
    case "image/png":
      return bytes.some((_, at) => bytes[at + 4] === PNG_END[4] && PNG_END.every((byte, i) => bytes[at + i] === byte));
    case "image/jpeg":
      return jpegMarkers(bytes).has(JPEG_END);
    case "image/gif":
      return bytes.findLast((byte) => byte !== 0 && byte !== 0x0a) === 0x3b;
    case "image/webp":
      return view.getUint32(4, true) + 8 <= bytes.length;
    case "image/bmp":
      return true;
  }
}

/**
 * Whether every API reads these bytes as they are. Gemini takes no GIF, llama.cpp no WebP and nobody BMP. In a progressive
 * JPEG, libjpeg refuses damage that Deno's decoder lets pass.
 */
export function isPortable(bytes: Uint8Array, type: ImageType): boolean {
  return type === "image/png" || (type === "image/jpeg" && jpegMarkers(bytes).has(JPEG_BASELINE));
}

/** Those up to the end or the first fault. It steps over segments, since a thumbnail in one has markers of its own. */
function jpegMarkers(bytes: Uint8Array): Set<number> {
  const markers = new Set<number>();
  for (let at = bytes.indexOf(0xff, 2); at >= 0 && !markers.has(JPEG_END); at = bytes.indexOf(0xff, at + 1)) {
    const marker = bytes[at + 1] ?? 0;
    const standsAlone = marker === 0 || marker === 0xff || (marker >= 0xd0 && marker <= 0xd7);
    if (standsAlone) continue;
    if (marker < 0xc0 || marker === 0xd8) break;
    markers.add(marker);
    at += 1 + (bytes[at + 2]! << 8 | bytes[at + 3]!);
  }
  return markers;
}

/** Browsers pass over a damaged colour profile or comment in a PNG, and Deno's decoder does not. This leaves them out. */
export function withoutExtras(png: Uint8Array): Uint8Array {
  const view = new DataView(png.buffer, png.byteOffset, png.length), kept = new Uint8Array(png);
  let length = 8;
  for (let at = 8, end; at + 12 <= png.length; at = end) {
    end = at + 12 + view.getUint32(at);
    if (!/^[A-Z]|tRNS|eXIf/.test(String.fromCharCode(...png.subarray(at + 4, at + 8)))) continue;
    const chunk = png.subarray(at, end);
    kept.set(chunk, length);
    length += chunk.length;
  }
  return kept.subarray(0, length);
}
