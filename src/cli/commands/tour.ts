import { buildCommand } from "@stricli/core";

export const tourCommand = buildCommand({
  docs: { brief: "Watch Hubble fix a sample project, on a scripted model that needs no key" },
  parameters: {},
  async func() {
    Deno.exitCode = await (await import("../../frontends/headless/tour.ts")).runTour();
  },
});
