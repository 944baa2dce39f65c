// Keeps up with what in the project a sandbox must hide or freeze. After the first walk it lists only what has changed.

import { dirname } from "node:path";
import { isInside, lstatOrNull } from "../../platform/paths.ts";
import type { Policy } from "../../protocol/policy.ts";
import { FolderChanges, type Polling } from "./folder_changes.ts";
import { type Finding, isInPackages, isOrdinary, list, type Listing, type Setting } from "./listing.ts";

export interface SurveyOptions {
  roots: string[];
  /** Folders not to enter. */
  skipped: string[];
  policy: Policy;
  /** It takes no notice of a path while this holds. */
  isStandIn(path: string): boolean;
  maxWatches?: number;
}

const SLICE_MS = 8;
/** A folder with no more entries is listed again for any change. */
const FEW_ENTRIES = 8;

export class Survey implements Disposable {
  #listings = new Map<string, Listing>();
  #findings = new Map<string, Finding[]>();
  #changes: FolderChanges;
  /** The user can put something into one with no change in a listed folder. */
  #standIns = new Set<string>();
  #hasNews = false;

  constructor(private readonly options: SurveyOptions) {
    this.#changes = new FolderChanges(options.roots, options.maxWatches);
  }

  [Symbol.dispose](): void {
    this.#changes[Symbol.dispose]();
  }

  get findings(): Finding[] {
    return [...this.#findings.values()].flat().sort((a, b) => a.path < b.path ? -1 : a.path > b.path ? 1 : 0);
  }

  get polling(): Polling {
    return this.#changes.polling;
  }

  knows(folder: string): boolean {
    return this.#listings.has(folder);
  }

  /** Resolves to whether the findings may have changed, or something has at a path that `isSensitive`. */
  async update(isThorough: boolean, isSensitive: (path: string) => boolean = () => false): Promise<boolean> {
    const { roots, skipped } = this.options;
    this.#hasNews = false;
    const toList = new Set([
      ...roots.filter((root) => !this.knows(root)),
      ...this.#takeChanges(isThorough, isSensitive),
    ]);
    let sliceEnd = performance.now() + SLICE_MS;
    for (const folder of toList) {
      const isWanted = roots.includes(folder) || this.#listings.get(dirname(folder))?.folders.has(folder);
      toList.delete(folder);
      if (!isWanted || skipped.includes(folder)) continue;
      for (const child of this.#list(folder)) if (!this.knows(child)) toList.add(child);
      if (performance.now() < sliceEnd) continue;
      await new Promise((resume) => setTimeout(resume));
      sliceEnd = performance.now() + SLICE_MS;
    }
    return this.#hasNews;
  }

  /** Forgets the folders that were replaced, and returns those to list again, outermost first. */
  #takeChanges(isThorough: boolean, isSensitive: (path: string) => boolean): string[] {
    const stale = new Set<string>(), touched = new Set(this.#standIns);
    this.#standIns.clear();
    this.#changes.take(isThorough, {
      at: (path, isSameFile) => {
        touched.add(path);
        if (!this.knows(path)) return;
        stale.add(path);
        if (!isSameFile) this.#forget(path);
      },
      within: (folder) => stale.add(folder),
    });
    for (const folder of stale) this.#hasNews ||= isSensitive(folder);
    for (const path of touched) {
      if (this.#passesOver(path)) continue;
      this.#hasNews ||= isSensitive(path);
      const folder = dirname(path), listing = this.#listings.get(folder);
      if (!listing || stale.has(folder)) continue;
      // Any change may have been a removal, so this counts down to where the folder could be empty.
      const isFew = --listing.size <= FEW_ENTRIES;
      if (isFew || !isOrdinary(path, listing, this.#settingOf(folder))) stale.add(folder);
    }
    return [...stale].sort((a, b) => a.length - b.length);
  }

  #passesOver(path: string): boolean {
    const isStandIn = this.options.isStandIn(path);
    if (isStandIn) this.#standIns.add(path);
    return isStandIn;
  }

  #settingOf(folder: string): Setting {
    const { roots, policy } = this.options, root = roots.find((root) => isInside(folder, root))!;
    return { policy, isPackage: isInPackages(folder.slice(root.length)), isRoot: folder === root };
  }

  /** Returns its subfolders. */
  #list(folder: string): Iterable<string> {
    const listing = this.#read(folder), known = this.#listings.get(folder);
    if (!listing) {
      this.#forget(folder);
      return [];
    }
    for (const child of known?.folders ?? []) if (!listing.folders.has(child)) this.#forget(child);
    this.#listings.set(folder, listing);
    this.#setFindings(folder, listing.findings);
    return listing.folders;
  }

  #read(folder: string): Listing | null {
    const info = lstatOrNull(folder), setting = this.#settingOf(folder);
    if (!info?.isDirectory || this.#passesOver(folder)) return null;
    const closed: Listing = { folders: new Set(), findings: [{ kind: "closed", path: folder }], size: 0 };
    this.#changes.follow(folder, info, setting.isPackage);
    if (info.uid && info.uid === Deno.uid() && !(info.mode! & 0o100)) return closed;
    try {
      return list(folder, setting);
    } catch (error) {
      return error instanceof Deno.errors.NotFound ? null : closed;
    }
  }

  #forget(top: string): void {
    const folders = [top];
    for (const folder of folders) {
      for (const child of this.#listings.get(folder)?.folders ?? []) folders.push(child);
      this.#listings.delete(folder);
      this.#changes.drop(folder);
      this.#setFindings(folder, []);
    }
  }

  #setFindings(folder: string, findings: Finding[]): void {
    this.#hasNews ||= JSON.stringify(findings) !== JSON.stringify(this.#findings.get(folder) ?? []);
    if (findings.length) this.#findings.set(folder, findings);
    else this.#findings.delete(folder);
  }
}
