// Puts a path into a saved state. Each step is one rename or removal, so a kill leaves nothing half made and a link at
// the path is replaced, never followed.

import { dirname, join } from "node:path";
import { lstatOrNull } from "../platform/paths.ts";
import { HAS_MODES, kindOf, modeOf, type State, targetOf } from "./state.ts";

/** Always the same name, so that the next undo clears away what a killed one left. */
const DRAFT_NAME = ".hubble-undo.tmp";

/** Runs `work` with the folder of `path` writable, as a command may have left it otherwise. */
function inWritableFolder(path: string, work: () => void): void {
  const folder = dirname(path), mode = Deno.lstatSync(folder).mode! & 0o7777;
  if (!HAS_MODES || (mode & 0o300) === 0o300) return work();
  Deno.chmodSync(folder, mode | 0o300);
  try {
    work();
  } finally {
    Deno.chmodSync(folder, mode);
  }
}

/** Removes a file, a link or an empty folder. */
export function remove(path: string): void {
  inWritableFolder(path, () => Deno.removeSync(path));
}

function writeDraft(draft: string, state: State, bytes: Uint8Array | undefined, owner: Deno.FileInfo): void {
  if (kindOf(state) === "link") {
    const isFolder = lstatOrNull(join(dirname(draft), targetOf(state)))?.isDirectory;
    return Deno.symlinkSync(targetOf(state), draft, { type: isFolder ? "dir" : "file" });
  }
  if (kindOf(state) === "folder") Deno.mkdirSync(draft);
  else if (bytes) Deno.writeFileSync(draft, bytes, { createNew: true, mode: 0o600 });
  else throw new Error("its copy is missing or damaged");
  if (Deno.uid() === 0) Deno.chownSync(draft, owner.uid, owner.gid);
  if (HAS_MODES) Deno.chmodSync(draft, modeOf(state));
}

/** `bytes` is the content if `state` is a file's. A folder can take the place only of nothing or of a folder. */
export function put(path: string, state: State, bytes: Uint8Array | undefined): void {
  const present = lstatOrNull(path);
  if (present?.isDirectory && kindOf(state) === "folder") {
    return HAS_MODES ? Deno.chmodSync(path, modeOf(state)) : undefined;
  }
  const draft = join(dirname(path), DRAFT_NAME);
  inWritableFolder(path, () => {
    const clear = () => lstatOrNull(draft) && Deno.removeSync(draft);
    clear();
    try {
      writeDraft(draft, state, bytes, present ?? Deno.lstatSync(dirname(path)));
      Deno.renameSync(draft, path);
    } finally {
      clear();
    }
  });
}
