import { dirname, resolve } from "node:path";
import * as v from "valibot";
import type { Definition } from "../extensions/definitions.ts";
import { isSecretFile } from "../gate/secret_files.ts";
import { isInside, realPath } from "../platform/paths.ts";
import { readTextFile } from "../platform/text_files.ts";
import { didYouMean } from "../text/nearest.ts";
import { listing } from "./listing.ts";
import { defineTool, type Tool } from "./tool.ts";

const LISTING_CHARS = 7000;

export function skillTool(skills: Definition[]): Tool {
  return defineTool({
    name: "skill",
    description: `Load a skill's instructions before work that it covers. \`file\` reads a file of that skill.\n${
      listing(skills, LISTING_CHARS)
    }`,
    args: v.object({ name: v.string(), file: v.optional(v.string()) }),
    summary: ({ name }) => name,
    parallel: true,
    plan({ name, file }, { policy }) {
      const skill = skills.find((skill) => skill.name.toLowerCase() === name.toLowerCase());
      if (!skill) throw new Error(`There is no skill "${name}".${didYouMean(name, skills.map((skill) => skill.name))}`);
      const folder = realPath(dirname(skill.path));
      if (!file) return { effects: [], run: () => ({ text: `Skill ${skill.name}, in ${folder}:\n\n${skill.body}` }) };

      const given = resolve(folder, file);
      const path = realPath(given);
      if (!isInside(path, folder) || isSecretFile(path)) {
        throw new Error(`${file} is not a readable file of that skill.`);
      }
      // The user's own skills lie outside the workspace, and installing one was their consent to its being read.
      const inProject = isInside(path, policy.workspace) && !isInside(path, policy.stateDir);
      return {
        effects: inProject ? [{ kind: "read", path, given }] : [],
        run() {
          const text = readTextFile(path);
          return { text: text ?? `The skill has no file ${file}.`, isError: text === null };
        },
      };
    },
  });
}
