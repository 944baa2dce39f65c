import * as v from "valibot";
import { oneLine } from "../text/printable.ts";
import { defineTool } from "./tool.ts";

const MAX_WAIT_SECONDS = 600;

export const jobTool = defineTool({
  name: "job",
  description: "Read a background command's new output, or stop it.",
  args: v.object({
    id: v.number(),
    action: v.optional(v.picklist(["read", "stop"])),
    wait: v.optional(v.pipe(v.number(), v.description("Seconds to wait for its exit"))),
    expose: v.optional(
      v.pipe(
        v.number(),
        v.check((port) => Number.isInteger(port) && port > 0 && port < 65536, "it is not a port"),
        v.description("Port to open to the user's browser"),
      ),
    ),
  }),
  summary: ({ id, action = "read", expose }) => expose ? `open port ${expose} of job ${id}` : `${action} ${id}`,
  plan: ({ id, action, wait = 0, expose }, { sandbox, signal }) => ({
    effects: expose ? [{ kind: "listen", port: expose }] : [],
    async run() {
      const job = sandbox.jobs[id - 1];
      if (!job) {
        const known = sandbox.jobs.map(({ command }, index) => `${index + 1}: ${oneLine(command)}`).join("\n");
        const remedy = known
          ? `The jobs are:\n${known}`
          : "None is running. Start one with shell and background: true.";
        throw new Error(`There is no job ${id}. ${remedy}`);
      }
      if (expose) return { text: `The user can open http://localhost:${await sandbox.expose(expose)}/` };
      const { jobReport, waitFor } = await import("../sandbox/run.ts");
      const stops = action === "stop" && !job.exit;
      if (action === "stop") await job.kill().then(() => job.exited);
      else if (wait > 0) await waitFor(job.exited, Math.min(wait, MAX_WAIT_SECONDS), sandbox, signal);
      return jobReport(job, id, stops);
    },
  }),
});
