import { print } from "../../platform/stdio.ts";
import { checkSetup, describeChecks } from "../../session/doctor.ts";

export async function doctor({ noPing, json, cwd }: { noPing?: boolean; json?: boolean; cwd?: string }): Promise<void> {
  const checks = await checkSetup({ cwd, ping: !noPing });
  const ok = checks.every((check) => check.status !== "error");
  print(json ? JSON.stringify({ ok, checks }) : describeChecks(checks).join("\n"));
  Deno.exitCode = ok ? 0 : 1;
}
