// Web Crypto cannot hash inside a transaction, being asynchronous, and `node:crypto` takes 30 ms to load.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";

const encoder = new TextEncoder();

export function digest(content: string | Uint8Array): string {
  return bytesToHex(sha256(typeof content === "string" ? encoder.encode(content) : content));
}
