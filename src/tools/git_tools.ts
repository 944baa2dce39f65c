// The tools that run git on the host. They are offered only where a list of tools names them.

import { createPullRequest } from "./create_pull_request.ts";
import { gitBranch } from "./git_branch.ts";
import { gitCommit } from "./git_commit.ts";
import { gitPush } from "./git_push.ts";
import { defineTool, type Tool } from "./tool.ts";

export const gitTools: Tool[] = [
  defineTool(gitBranch),
  defineTool(gitCommit),
  defineTool(gitPush),
  defineTool(createPullRequest),
];
