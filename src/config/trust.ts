// Project trust is tied to content: the user approves a digest of all that the project would switch on.

import { join, relative } from "node:path";
import * as v from "valibot";
import { subfolders } from "../platform/paths.ts";
import { readTextFile } from "../platform/text_files.ts";
import { digest } from "../text/digest.ts";
import type { Trust } from "./config.ts";
import { editJsonc, readJsonc } from "./jsonc.ts";
import { maskSecrets } from "./mask.ts";
import type { Project } from "./project.ts";
import { fileDigest, scriptDigests } from "./scripts.ts";

const trustPath = (home: string) => join(home, "trusted_folders.json");

export function assessTrust(project: Project, workspace: string, home: string): Trust {
  const grants: string[] = [];
  const content: unknown[] = [];
  for (const { name, settings, env } of project.sources) {
    const { permissions, ...rest } = settings;
    for (const [key, value] of Object.entries({ ...env, ...rest, "permissions.allow": permissions?.allow })) {
      if (value === undefined || /^(\{\}|\[\])$/.test(JSON.stringify(value))) continue;
      content.push([key, value]);
      grants.push(`${relative(workspace, name)}: ${key} = ${JSON.stringify(maskSecrets(key, value))}`);
    }
    const commands = [
      ...Object.values(settings.hooks ?? {}).flat().map((hook) => hook.command),
      ...Object.values(settings.mcp_servers ?? {}).map(({ command = [] }) => command.map((w) => `"${w}"`).join(" ")),
    ];
    content.push(...commands.map((command) => scriptDigests(command, workspace)));
  }
  for (const folder of project.plugins ? subfolders(project.plugins) : []) {
    const manifest = readTextFile(join(folder, "plugin.json")) ?? "";
    grants.push(`${relative(workspace, folder)}: plugin ${manifest.replace(/\s+/g, " ")}`);
    content.push(treeDigests(folder));
  }
  if (grants.length === 0) return { state: "unneeded", grants, digest: "" };
  const now = digest(JSON.stringify(content));
  const approved = readJsonc(trustPath(home), v.record(v.string(), v.string()))?.[workspace];
  return { state: approved === now ? "trusted" : approved ? "changed" : "untrusted", grants, digest: now };
}

function treeDigests(folder: string): unknown[] {
  return [...Deno.readDirSync(folder)]
    .filter(({ name }) => name !== ".git")
    .sort((a, b) => a.name < b.name ? -1 : 1)
    .map(({ name, isDirectory }) => [name, (isDirectory ? treeDigests : fileDigest)(join(folder, name))]);
}

/** Records that the user approved this content, or with null takes trust back. */
export function saveTrust(home: string, workspace: string, trust: Trust | null): void {
  editJsonc(trustPath(home), [workspace], trust?.digest, 0o600);
}
