import * as v from "valibot";
import { checkBranch, pushBranch, remoteUrls } from "../git/publish_push.ts";
import { remoteArgument, takeRepository, textOf } from "./git_common.ts";
import type { ToolDefinition } from "./tool.ts";

const args = v.object({ branch: textOf(200), remote: remoteArgument });

export const gitPush: ToolDefinition<v.InferOutput<typeof args>> = {
  name: "git_push",
  description: "Push a local branch to the branch of the same name on a remote. It never forces.",
  args,
  summary: ({ remote, branch }) => `${remote} ${branch}`,
  plan: ({ remote, branch }, context) => ({
    effects: [{ kind: "git", action: "push", detail: `${remote} ${branch}` }],
    async preview() {
      const { workspace } = context.policy;
      await checkBranch(workspace, branch);
      return { kind: "text", text: `Push ${branch} to ${(await remoteUrls(workspace, remote, "push")).join(" and ")}` };
    },
    async run() {
      await pushBranch(await takeRepository(context), remote, branch, context.signal);
      return { text: `Pushed ${branch} to ${remote}.` };
    },
  }),
};
