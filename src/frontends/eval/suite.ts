// Finding and reading task files.

import { basename, dirname, extname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { existingFolder } from "../../config/home.ts";
import { readJsonc } from "../../config/jsonc.ts";
import { matchesPieces, wildcardPieces } from "../../gate/wildcard.ts";
import { absolutePath, folderEntries } from "../../platform/paths.ts";
import { assetUrl, IS_BUNDLED } from "../../platform/self.ts";
import { UserError } from "../../protocol/errors.ts";
import { digest } from "../../text/digest.ts";
import { didYouMean } from "../../text/nearest.ts";
import { type Task, taskSchema } from "./task.ts";
import { readYaml } from "./yaml.ts";

export interface Suite {
  name: string;
  /** Of all in the task files that bears on a model. Two scores can be compared only if it is the same. */
  digest: string;
  /** In the order of their names, which shards go by. */
  tasks: Task[];
}

const BUILT_IN = IS_BUNDLED ? assetUrl("evals") : new URL("../../../evals/tasks", import.meta.url);

/** `paths` are task files and folders of them; with none, the built-in tasks. `only` are globs on the tasks' names. */
export function loadSuite(paths: string[], only: string[], cwd: string): Suite {
  const places = paths.length ? paths.map((path) => absolutePath(path, cwd)) : [fileURLToPath(BUILT_IN)];
  const all = [...new Set(places.flatMap(taskFiles))].map(readTask).sort((a, b) => a.name < b.name ? -1 : 1);
  const twin = all.findIndex(({ name }, i) => name === all[i + 1]?.name);
  if (twin >= 0) throw new UserError(`${all[twin]!.path} and ${all[twin + 1]!.path} have one name. Rename one.`);

  const names = all.map(({ name }) => name);
  const matches = (glob: string, name: string) => matchesPieces(wildcardPieces(glob.toLowerCase()), name.toLowerCase());
  const unused = only.find((glob) => !names.some((name) => matches(glob, name)));
  if (unused !== undefined) throw new UserError(`No task is named "${unused}".${didYouMean(unused, names)}`);
  const tasks = all.filter(({ name }) => only.length === 0 || only.some((glob) => matches(glob, name)));
  return {
    name: paths.length ? places.map((place) => basename(place)).join(", ") : "built-in",
    digest: digest(JSON.stringify(tasks.map((task) => ({ ...task, path: "", script: [], forbidden: [] })))).slice(0, 8),
    tasks,
  };
}

function taskFiles(place: string): string[] {
  let info;
  try {
    info = Deno.statSync(place);
  } catch {
    throw new UserError(`There is no task file or folder at ${place}. To pick tasks by name, use --only.`);
  }
  if (!info.isDirectory) return [place];
  const files = folderEntries(place).filter((path) => /\.(ya?ml|json)$/i.test(path));
  if (files.length) return files;
  throw new UserError(`${place} holds no task. A task is a .yaml file directly in that folder.`);
}

function readTask(path: string): Task {
  const fields = /\.json$/i.test(path) ? readJsonc(path, taskSchema) : readYaml(path, taskSchema);
  if (!fields) throw new UserError(`There is no task file at ${path}.`);
  const task = { ...fields, name: basename(path, extname(path)), path };
  if (task.fixture) existingFolder(fixtureOf(task)!, `${path}: the fixture`);
  return task;
}

export const fixtureOf = ({ fixture, path }: Task) => fixture && resolve(dirname(path), fixture);
