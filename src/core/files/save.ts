// Puts new bytes in a file so that a failure or a kill leaves the old ones, and the file keeps its mode, owner and links.

import { assertAt, infoOrNull, parentOf } from "./open.ts";

/** The folder is closed to us, the owner is one whom we cannot name, or the file is a mount point. */
const RENAME_BARRED = ["EACCES", "EPERM", "EROFS", "EINVAL", "EBUSY"];

/** An open file, and what it holds. */
export interface Original {
  file: Deno.FsFile;
  info: Deno.FileInfo;
  bytes: Uint8Array;
}

/** `draft` is an unused name in the same folder as `path`. */
export function createFile(path: string, draft: string, bytes: Uint8Array): void {
  makeFolder(parentOf(path));
  swapIn(path, draft, bytes);
}

export function replaceFile(path: string, draft: string, bytes: Uint8Array, original: Original): void {
  // A rename would part the file from its other names.
  if ((original.info.nlink ?? 1) > 1) return overwrite(original, bytes);
  try {
    swapIn(path, draft, bytes, original.info);
  } catch (error) {
    if (!RENAME_BARRED.includes((error as { code: string }).code)) throw error;
    overwrite(original, bytes);
  }
}

function makeFolder(folder: string): void {
  const info = infoOrNull(folder);
  if (info) return assertAt(folder, info);
  makeFolder(parentOf(folder));
  Deno.mkdirSync(folder);
}

function swapIn(path: string, draft: string, bytes: Uint8Array, like?: Deno.FileInfo): void {
  const mode = like?.mode == null ? 0o666 : like.mode & 0o7777;
  const file = Deno.openSync(draft, { write: true, createNew: true, mode: mode & 0o777 });
  try {
    const info = file.statSync();
    try {
      assertAt(draft, info);
      writeAt(file, 0, bytes);
    } finally {
      file.close();
    }
    // The owner goes first, since changing it clears the set-id bits.
    if (like && (like.uid !== info.uid || like.gid !== info.gid)) Deno.chownSync(draft, like.uid, like.gid);
    if (like && like.mode !== info.mode) Deno.chmodSync(draft, mode);
    Deno.renameSync(draft, path);
  } catch (error) {
    if (infoOrNull(draft)) Deno.removeSync(draft);
    throw error;
  }
}

/** Writes in place. The file grows first, so that a full disk shows before any old byte has gone. */
function overwrite({ file, bytes: old }: Original, bytes: Uint8Array): void {
  let start = 0;
  while (start < old.length && old[start] === bytes[start]) start++;
  try {
    writeAt(file, old.length, bytes.subarray(old.length));
    writeAt(file, start, bytes.subarray(start, old.length));
    file.truncateSync(bytes.length);
  } catch (error) {
    file.truncateSync(old.length);
    writeAt(file, start, old.subarray(start));
    throw error;
  }
}

function writeAt(file: Deno.FsFile, position: number, bytes: Uint8Array): void {
  file.seekSync(position, Deno.SeekMode.Start);
  for (let done = 0; done < bytes.length;) done += file.writeSync(bytes.subarray(done));
}
