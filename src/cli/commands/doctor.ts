import { buildCommand } from "@stricli/core";
import { cwdFlag, toggle } from "../flags.ts";

export const doctorCommand = buildCommand({
  docs: { brief: "Check the set-up, and say how to mend it" },
  parameters: {
    flags: { noPing: toggle("Do not contact the model's server"), json: toggle("Print JSON"), cwd: cwdFlag },
    aliases: { C: "cwd" },
  },
  loader: async () => (await import("../actions/doctor.ts")).doctor,
});
