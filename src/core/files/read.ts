import { hashOf, MAX_EDITABLE_BYTES } from "./content.ts";
import { decode } from "./encoding.ts";
import { assertAt, openFile, readBytes } from "./open.ts";
import { type Page, type PageRequest, readPage } from "./page.ts";

export type Reading =
  /** A file too large to edit has no `hash`. */
  | { kind: "text"; size: number; page: Page; hash?: string }
  /** Of a file too large to edit, `bytes` is only the start. */
  | { kind: "binary"; size: number; bytes: Uint8Array };

export interface FolderEntry {
  name: string;
  kind: "file" | "folder" | "link";
}

const CHUNK_BYTES = 64 * 1024;

export async function read(path: string, request: PageRequest): Promise<Reading> {
  const opened = openFile(path, { read: true });
  using file = opened.file;
  const { size } = opened.info;
  const isLarge = size > MAX_EDITABLE_BYTES;
  const bytes = readBytes(file, isLarge ? CHUNK_BYTES : size);
  const decoded = decode(bytes);
  if (!decoded) return { kind: "binary", size, bytes };
  const page = readPage(isLarge ? chunksOf(file, decoded.encoding) : [decoded.text], request, { path, size });
  return { kind: "text", size, page, hash: isLarge ? undefined : await hashOf(bytes) };
}

function* chunksOf(file: Deno.FsFile, encoding: string): Generator<string> {
  const decoder = new TextDecoder(encoding), buffer = new Uint8Array(CHUNK_BYTES);
  file.seekSync(0, Deno.SeekMode.Start);
  for (let count; (count = file.readSync(buffer));) yield decoder.decode(buffer.subarray(0, count), { stream: true });
}

export function list(path: string): FolderEntry[] {
  const info = Deno.lstatSync(path);
  if (info.isFile) throw new Error(`${path} is a file. Use read_file to see what is in it.`);
  const entries = [...Deno.readDirSync(path)];
  assertAt(path, info);
  return entries.map(({ name, isDirectory, isSymlink }) => ({
    name,
    kind: isSymlink ? "link" : isDirectory ? "folder" : "file",
  }));
}
