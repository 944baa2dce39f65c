import { realPath } from "../platform/paths.ts";
import type { Policy } from "../protocol/policy.ts";

/** All that the gate knows of the world. It touches no disk itself. */
export interface Facts {
  policy: Policy;
  /** Whether commands run in a sandbox, unless they ask to leave it. */
  sandboxed: boolean;
  posixShell: boolean;
  /** Resolves the links in an absolute path that need not exist. */
  resolve(path: string): string;
  /** The names in a folder, or none if it cannot be listed. */
  list(folder: string): string[];
}

/** The two facts that come from the real disk. */
export const DISK: Pick<Facts, "resolve" | "list"> = {
  resolve: realPath,
  list(folder) {
    try {
      return Array.from(Deno.readDirSync(folder), ({ name }) => name);
    } catch {
      return [];
    }
  },
};
