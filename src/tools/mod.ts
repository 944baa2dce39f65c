// The table of built-in tools.

import type { Config } from "../config/config.ts";
import type { Definition } from "../extensions/definitions.ts";
import type { Shell } from "../sandbox/sandbox.ts";
import { editFileTool } from "./edit_file.ts";
import { globTool } from "./glob.ts";
import { grepTool } from "./grep.ts";
import { jobTool } from "./job.ts";
import { listDirTool } from "./list_dir.ts";
import { readFileTool } from "./read_file.ts";
import { shellTool } from "./shell.ts";
import { todoWriteTool } from "./todo_write.ts";
import type { Tool } from "./tool.ts";
import { webFetchTool } from "./web_fetch.ts";
import { webSearchTool } from "./web_search.ts";
import { writeFileTool } from "./write_file.ts";

/** A tool that could not be used is left out. */
export async function builtinTools(config: Config, shell: Shell, skills: Definition[]): Promise<Tool[]> {
  return [
    readFileTool,
    writeFileTool,
    editFileTool,
    grepTool,
    globTool,
    listDirTool,
    shellTool(shell),
    jobTool,
    todoWriteTool,
    webFetchTool,
    ...config.env.TAVILY_API_KEY ? [webSearchTool(config.env.TAVILY_API_KEY)] : [],
    ...skills.length ? [(await import("./skill.ts")).skillTool(skills)] : [],
  ];
}
