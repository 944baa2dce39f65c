// The git tools as a review offers them. Branches and commits are made in the copy, and nothing is published. Of what the
// model does with them only its wording is kept, so the outcome is the same for a model that never calls them.

import { createPullRequest } from "../../tools/create_pull_request.ts";
import { gitBranch } from "../../tools/git_branch.ts";
import { gitCommit } from "../../tools/git_commit.ts";
import { gitPush } from "../../tools/git_push.ts";
import { defineTool, type Tool, type ToolDefinition } from "../../tools/tool.ts";

export interface Wording {
  branch?: string;
  message?: string;
  title?: string;
  body?: string;
}

export function reviewTools(wording: Wording): Tool[] {
  const noting = <Args>(tool: ToolDefinition<Args>, words: (args: Args) => Wording) =>
    defineTool({
      ...tool,
      async plan(args, context) {
        const plan = await tool.plan(args, context);
        return {
          ...plan,
          async run(verdict) {
            const result = await plan.run(verdict);
            Object.assign(wording, words(args));
            return result;
          },
        };
      },
    });
  const deferred = <Args>(tool: ToolDefinition<Args>): ToolDefinition<Args> => ({
    ...tool,
    plan: () => ({
      effects: [],
      run: () => ({ text: "Noted. Hubble sees to it when you finish, if the user asked." }),
    }),
  });
  return [
    noting(gitBranch, ({ name }) => ({ branch: name })),
    noting(gitCommit, ({ message }) => ({ message })),
    defineTool(deferred(gitPush)),
    noting(deferred(createPullRequest), ({ title, body }) => ({ title, body })),
  ];
}
