import { loadConfig } from "../../config/load.ts";
import { testModel } from "../../models/test_model.ts";
import { print } from "../../platform/stdio.ts";
import { launchFrom, type RunFlags } from "../run_flags.ts";

export async function testOneModel(name: string, flags: RunFlags): Promise<void> {
  const { settings, trust } = await launchFrom(flags);
  const { ok, lines } = await testModel(await loadConfig({ cwd: flags.cwd, flags: settings, trust }), name);
  print(lines.join("\n"));
  Deno.exitCode = ok ? 0 : 1;
}
