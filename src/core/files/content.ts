/** A larger file can be read a window at a time, but not edited or overwritten. */
export const MAX_EDITABLE_MB = 16;
export const MAX_EDITABLE_BYTES = MAX_EDITABLE_MB * 1024 * 1024;

/** Staleness goes by content, so a `touch` or a checkout of the same text does not force another read. */
export async function hashOf(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  return new Uint8Array(await crypto.subtle.digest("SHA-256", bytes), 0, 16).toHex();
}
