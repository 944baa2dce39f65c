// `git status` runs git in every folder that the index calls a submodule, and does not mind a path such as `../x`. A
// command that forges one could send it to a repository that no survey sees, as in the sandbox's temp folder or cache.

import { basename, dirname, join } from "node:path";
import { gitlinks, type Index } from "../../git/gitlinks.ts";
import { gitDirectory } from "../../git/repository.ts";
import { changeStamp } from "../../platform/change_stamp.ts";
import { folderEntries, lstatOrNull } from "../../platform/paths.ts";
import { resolved, smallText } from "../places.ts";
import { commonDirectory, isInGitFolder } from "./git_controls.ts";
import { type Finding, isTooDeep, pathsOf } from "./listing.ts";
import type { Plant } from "./new_repository.ts";

/** A path that leaves the work tree, enters a git folder, is not UTF-8, or is too long to be searched. */
function isStray(path: string): boolean {
  return /(^|[\\/])(|\.|\.\.|\.git)([\\/]|$)|\uFFFD/i.test(path) || isTooDeep(path, 1 / 4);
}

function indexIn(directory: string): Index & { config: string } {
  const config = join(commonDirectory(directory), "config");
  const shared = folderEntries(directory).filter((path) => basename(path).toLowerCase().startsWith("sharedindex."));
  const format = smallText(config).matchAll(/^\s*objectformat\s*=\s*"?(\w+)/gim).toArray().at(-1)?.[1];
  return { path: join(directory, "index"), shared, config, format: format === "sha256" ? format : "sha1" };
}

/** The git folders that have a checkout, each with the `.git` that leads to it, or else itself. */
function inUse(findings: Finding[]): Map<string, string> {
  const repositories = pathsOf(findings, "repository");
  const links = pathsOf(findings, "link").map((link) => [resolved(gitDirectory(dirname(link)) ?? link), link] as const);
  const own = repositories.filter((path) => isInGitFolder(path.toLowerCase())).map((path) => [path, path] as const);
  return new Map([...links.filter(([directory]) => repositories.includes(directory)), ...own]);
}

const stampOf = (files: string[]) => files.map(changeStamp).join(" ");

export class Indexes {
  /** For each git folder, the files on which its index's meaning rests, as they were when it was last in order. */
  #passed = new Map<string, { files: string[]; stamp: string; wasRead: boolean }>();

  constructor(private readonly workspace: string, private readonly scratch: string) {}

  /** Resolves to the indexes that commands have left unsafe. */
  async check(findings: Finding[], mayBeCommands: (path: string) => boolean): Promise<Plant[]> {
    const passed = this.#passed, plants: Plant[] = [];
    this.#passed = new Map();
    // A clone can name such a folder as a submodule, so that a command need not touch the index.
    const mustRead = pathsOf(findings, "obscure").length > 0;
    for (const [directory, link] of inUse(findings)) {
      let known = passed.get(directory);
      if (!known || (mustRead && !known.wasRead) || stampOf(known.files) !== known.stamp) {
        const index = indexIn(directory), files = [index.path, index.config, ...index.shared];
        known = { files, stamp: stampOf(files), wasRead: [index.path, link].some(mayBeCommands) };
        const found = known.wasRead ? await this.#plantsIn(index) : [];
        plants.push(...found.map((plant) => mayBeCommands(plant.path) ? plant : { path: link }));
        if (found.length) continue;
      }
      this.#passed.set(directory, known);
    }
    return plants;
  }

  async #plantsIn(index: Index): Promise<Plant[]> {
    const files = [index.path, ...index.shared], stamp = stampOf(files);
    if (!lstatOrNull(index.path)) return [];
    // What a link leads to can change unseen.
    const odd = files.filter((file) => lstatOrNull(file)?.isFile === false);
    if (odd.length) return odd.map((path) => ({ path }));
    const paths = await gitlinks(index, this.workspace, this.scratch);
    if (paths) return paths.some(isStray) ? [{ path: index.path }] : [];
    // One that has changed meanwhile is read again at the next check.
    return stampOf(files) === stamp ? [{ path: index.path, isHalfMade: true }] : [];
  }
}
