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
      return reachesJpegEnd(bytes);
    case "image/gif":
      return bytes.findLast((byte) => byte !== 0 && byte !== 0x0a) === 0x3b;
    case "image/webp":
      return view.getUint32(4, true) + 8 <= bytes.length;
    case "image/bmp":
      return true;
  }
}

/** Steps over each segment, since a thumbnail inside one has an end marker of its own. */
function reachesJpegEnd(bytes: Uint8Array): boolean {
  for (let at = bytes.indexOf(0xff, 2); at >= 0; at = bytes.indexOf(0xff, at + 1)) {
    const marker = bytes[at + 1] ?? 0;
    if (marker === JPEG_END) return true;
    const standsAlone = marker === 0 || marker === 0xff || (marker >= 0xd0 && marker <= 0xd7);
    if (standsAlone) continue;
    if (marker < 0xc0 || marker === 0xd8) return false;
    at += 1 + (bytes[at + 2]! << 8 | bytes[at + 3]!);
  }
  return false;
}
