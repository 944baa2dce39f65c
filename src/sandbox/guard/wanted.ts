// Which paths a sandbox is to hide and to guard, given what the project holds and who made it.

import { dirname, join } from "node:path";
import { PROTECTED_NAMES } from "../../gate/paths.ts";
import { lstatOrNull } from "../../platform/paths.ts";
import type { Policy } from "../../protocol/policy.ts";
import { isInAny, type Places, resolved } from "../places.ts";
import { controlsOf } from "./git_controls.ts";
import { linkedHooks } from "./hooks.ts";
import { checkoutOf, type Finding, pathsOf, topsOf } from "./listing.ts";
import type { NamedPaths } from "./named_paths.ts";
import { deniedPaths } from "./restrictions.ts";
import type { Blank } from "./stand_ins.ts";

export const AGENT_SETTINGS = PROTECTED_NAMES.filter((name) => name !== ".git");

/** What a login or git runs from a home folder, for when that is the workspace. */
const HOME_STARTUP = [
  ...[".profile", ".bashrc", ".bash_profile", ".bash_login", ".zshenv", ".zprofile", ".zshrc", ".gitconfig"],
  ...[".config/git", ".config/fish", ".config/autostart", ".config/systemd", "Library/LaunchAgents"],
];

export interface Project {
  policy: Policy;
  places: Places;
  /** What must be out of reach, whether or not it exists. */
  closed: string[];
  findings: Finding[];
  /** Those of the findings that the user's programs made. */
  trusted: Finding[];
  named: NamedPaths;
}

export function wantedIn({ policy, places, closed, findings, trusted, named }: Project) {
  const isWritable = (path: string) => isInAny(path, places.writable), tops = topsOf(policy);
  const controls = pathsOf(trusted, "repository").flatMap(controlsOf);
  const checkouts = trusted.flatMap((finding) => checkoutOf(finding) ?? []);
  const byName = [
    ...named.all.paths,
    ...checkouts.flatMap((top) => named.hooksOf(top)).map(({ folder }): [string, Blank] => [folder, null]),
  ];
  const hookFolders = [...controls, ...byName].filter(([, blank]) => blank === null).map(([path]) => path);
  const hooks = [...new Set(hookFolders)].flatMap((folder) => linkedHooks(folder, policy.workspace));
  const empty = pathsOf(findings, "empty"), unreadable = deniedPaths("read", policy);
  return {
    secret: [...pathsOf(findings, "secret", "unreadable", "closed"), ...pathsOf(trusted, "socket"), ...closed],
    guarded: [
      ...tops.flatMap((top) => AGENT_SETTINGS.map((name) => join(top, name))),
      ...controls.map(([path]) => path),
      ...pathsOf(trusted, "protected", "link"),
      ...pathsOf(findings, "unwritable"),
      ...deniedPaths("write", policy),
      ...HOME_STARTUP.map((name) => join(places.home, name)),
      // A build may make what the model may not read, but no command may start a credential store.
      ...closed.filter((path) => !unreadable.includes(path)),
    ].filter(isWritable),
    reserved: [...new Set(byName.map(([path]) => path))],
    awaited: hooks,
    repositories: pathsOf(findings, "repository"),
    blanks: [
      // `git clone URL .` and project generators refuse a folder that holds anything.
      ...tops.filter((top) => !empty.includes(top)).map((top): [string, Blank] => [join(top, ".hubble"), null]),
      ...byName,
      ...hooks.filter((path) => lstatOrNull(dirname(resolved(path)))).map((
        path,
      ): [string, Blank] => [path, "#!/bin/sh\n"]),
    ],
    /** Git's own and included files, of which the config files are read. */
    settings: [...controls, ...byName].filter(([path]) => isWritable(path)),
    hookFolders,
  };
}
