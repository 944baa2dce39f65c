// Removes a sandbox's scratch folder at the end, and sets aside what commands planted should Hubble be killed first.
// It knows only the watched paths and the workspace's own `.git`, not a repository that was made further down.

import { join } from "node:path";
import { isInside } from "../../platform/paths.ts";
import type { Policy } from "../../protocol/policy.ts";
import { quote } from "../../text/shell_word.ts";
import { Janitor } from "../process_tree.ts";
import { GIT_CONTROLS } from "./new_repository.ts";
import type { Restrictions } from "./restrictions.ts";
import { newAsideFolder } from "./set_aside.ts";

export class Sweeper implements AsyncDisposable {
  #janitor?: Janitor;

  constructor(private readonly scratch: string, private readonly policy: Policy) {
    if (Deno.build.os === "windows") return;
    // The pause lets the sandbox's processes end. Go leaves folders that cannot be emptied as they are.
    this.#janitor = new Janitor(`scratch=${quote(scratch)}
[ "$state" != armed ] || { sleep 0.3; . "$scratch/sweep"; }
rm -rf "$scratch" || { chmod -R u+rwx "$scratch"; rm -rf "$scratch"; }`);
  }

  /** Says whether a command may have planted something that Hubble has not looked for yet. */
  async arm(isArmed: boolean): Promise<void> {
    await this.#janitor?.tell(isArmed ? "armed" : "");
  }

  prepare({ frozen, pinned, watched }: Restrictions): void {
    const lines = [...watched].map(([path, target]) => {
      const [file, link] = [quote(path), quote(target ?? "")];
      return target === null
        ? `aside ${file}`
        : `[ "$(readlink ${file})" = ${link} ] || { aside ${file}; ln -s -- ${link} ${file}; }`;
    });
    const git = join(this.policy.workspace, ".git");
    // A script cannot tell a harmless config from another, so a repository that commands made loses all its controls.
    if (![...frozen, ...pinned, ...watched.keys()].some((path) => isInside(path, git))) {
      lines.push(`[ -d ${quote(git)} ] && [ ! -L ${quote(git)} ] || aside ${quote(git)}`);
      lines.push(...GIT_CONTROLS.map((name) => `aside ${quote(join(git, name))}`));
    }
    const aside = `aside() {
  [ -e "$1" ] || [ -L "$1" ] || return
  place=${quote(newAsideFolder(this.policy.stateDir))}/$((count += 1))
  chmod u+rwx "\${1%/*}"; mkdir -p "$place" && mv "$1" "$place" || mv "$1" "$1.set-aside-$$"
}`;
    Deno.writeTextFileSync(join(this.scratch, "sweep"), [aside, ...lines, ""].join("\n"));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await (this.#janitor?.[Symbol.asyncDispose]() ?? Deno.remove(this.scratch, { recursive: true }));
  }
}
