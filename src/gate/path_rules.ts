// Rules on paths, read as in .gitignore: a pattern with no slash matches at any depth, and one that matches a folder
// covers all that is in it. Rules that restrict err on the wide side, rules that allow on the narrow.

import { isAbsolute, posix } from "node:path";
import picomatch from "picomatch";
import { realPath, userHome } from "../platform/paths.ts";
import type { Policy, Rules } from "../protocol/policy.ts";
import { cached, compileRules, type Rule } from "./rules.ts";

export type Access = "read" | "write";

interface PathRule {
  text: string;
  globs: string[];
  matchers: RegExp[];
}

const slashed = Deno.build.os === "windows" ? (path: string) => path.replaceAll("\\", "/") : (path: string) => path;

/** picomatch merges runs of backslashes, so that a `?` stands in for each. */
function escapeGlob(path: string): string {
  return slashed(path).normalize().replace(/[\\*?[\]{}()|!+@"]/g, (char) => char === "\\" ? "?" : `\\${char}`);
}

function concerns(rule: Rule, access: Access): boolean {
  if (access === "write") return rule.names("edit_file") || rule.names("write_file");
  // `grep` alone switches off one tool. With a path it is about reading that path.
  return rule.names("read_file") || (rule.pattern !== undefined && ["grep", "glob", "list_dir"].some(rule.names));
}

function absoluteGlobs(pattern: string, restricts: boolean, policy: Policy): string[] {
  // Parentheses are common in folder names, and picomatch would read them as groups.
  const glob = slashed(pattern).normalize().replace(/(?<!\\)[()|]/g, "\\$&").replace(/(?<=.)\/+$/, "");
  const under = (folder: string, rest: string) => posix.join(escapeGlob(folder), rest);
  if (/^~(\/|$)/.test(glob)) return [userHome(), realPath(userHome())].map((home) => under(home, glob.slice(1)));
  if (glob.startsWith("//")) return [glob.slice(1)];
  const relative = glob.includes("/") || glob === "." ? glob : `**/${glob}`;
  const roots = restricts ? [policy.workspace, ...policy.additionalDirs] : [policy.workspace];
  const globs = roots.map((root) => under(root, relative));
  // A worktree holds a second copy of the project's files.
  if (restricts && relative === glob) globs.push(under(policy.workspace, `.hubble/worktrees/*/${glob}`));
  return isAbsolute(pattern) ? [glob, ...globs] : globs;
}

function compile(access: Access, policy: Policy) {
  return compileRules(policy.rules, (rule, list): PathRule | null => {
    if (!concerns(rule, access)) return null;
    const restricts = list !== "allow";
    const globs = rule.pattern === undefined
      ? [policy.workspace, ...policy.additionalDirs].map(escapeGlob)
      : [...new Set(absoluteGlobs(rule.pattern, restricts, policy))];
    const options = { dot: true, noextglob: true, windows: false, flags: restricts ? "is" : "s" };
    const matchers = globs.flatMap((glob) => [glob, `${glob}/**`]).map((glob) => picomatch.makeRe(glob, options));
    return { text: rule.text, globs, matchers };
  });
}

const pathRules = cached((policy: Policy) => ({ read: compile("read", policy), write: compile("write", policy) }));

export function hasPathRules(list: keyof Rules, access: Access, policy: Policy): boolean {
  return pathRules(policy)[access][list].length > 0;
}

/** The first rule in a list that covers this access to an absolute path. */
export function pathRule(list: keyof Rules, access: Access, path: string, policy: Policy): string | undefined {
  const rules = pathRules(policy)[access][list];
  if (rules.length === 0) return undefined;
  const subject = slashed(path).normalize();
  return rules.find((rule) => rule.matchers.some((matcher) => matcher.test(subject)))?.text;
}

/**
 * What deny rules keep from being read or written, as absolute globs with `/` separators and `\` escapes. They hold in
 * any letter case, `*` matches a leading dot, and a match on a folder covers all that is in it.
 */
export function deniedGlobs(access: Access, policy: Policy): string[] {
  return pathRules(policy)[access].deny.flatMap((rule) => rule.globs);
}
