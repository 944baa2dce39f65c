// Bytes on connections.

const MAX_HEAD_BYTES = 64 * 1024;

export async function writeAll(connection: Deno.Conn, data: Uint8Array | string): Promise<void> {
  // Headers are bytes, not UTF-8.
  const bytes = typeof data === "string" ? Uint8Array.from(data, (char) => char.charCodeAt(0)) : data;
  for (let done = 0; done < bytes.length;) done += await connection.write(bytes.subarray(done));
}

/** The lines of an HTTP head and what followed it, or null if it never ends. */
export async function readHead(connection: Deno.Conn): Promise<{ lines: string[]; rest: string } | null> {
  const buffer = new Uint8Array(4096);
  for (let text = "", size; text.length < MAX_HEAD_BYTES && (size = await connection.read(buffer));) {
    text += String.fromCharCode(...buffer.subarray(0, size));
    const end = text.indexOf("\r\n\r\n");
    if (end >= 0) return { lines: text.slice(0, end).split("\r\n"), rest: text.slice(end + 4) };
  }
  return null;
}

export function close(resource: { close(): void }): void {
  try {
    resource.close();
  } catch { /* It was closed already. */ }
}

/** Copies both ways until both sides have finished or one has failed, then closes them. */
export async function splice(a: Deno.Conn, b: Deno.Conn): Promise<void> {
  const copy = async (from: Deno.Conn, to: Deno.Conn) => {
    const buffer = new Uint8Array(65536);
    for (let size; (size = await from.read(buffer));) await writeAll(to, buffer.subarray(0, size));
    await to.closeWrite();
  };
  await Promise.all([copy(a, b), copy(b, a)]).catch(() => {});
  [a, b].forEach(close);
}
