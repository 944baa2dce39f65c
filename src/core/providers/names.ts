/** A name that every API accepts. One illegal name, offered or once called, would fail all later requests. */
export function wireName(name: string): string {
  if (/^[a-zA-Z_][\w-]{0,63}$/.test(name)) return name;
  let hash = 0;
  for (const char of name) hash = (Math.imul(hash, 31) + char.codePointAt(0)!) >>> 0;
  return `${name.slice(0, 56).replace(/^[^a-zA-Z]|[^\w-]/g, "_")}_${hash.toString(36)}`;
}

const ID_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/** Nine letters or digits: the one shape of id that every API accepts, so any of them can be sent this call later. */
export function newCallId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(9)), (byte) => ID_LETTERS[byte % 62]).join("");
}
