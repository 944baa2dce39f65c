// Whether bubblewrap works on this machine at all. It can be installed and still not.

import { realPath } from "../../platform/paths.ts";
import type { Policy } from "../../protocol/policy.ts";
import { findHostProgram } from "../shells.ts";
import { ISOLATION } from "./runner.ts";

export function findPrograms(policy: Policy): { bwrap: string; bash: string } {
  const find = (name: string, source: string) => {
    const path = findHostProgram(name, policy);
    if (!path) throw new Error(`${source} is not installed. Install it, for example: sudo apt install ${source}`);
    return realPath(path);
  };
  return { bwrap: find("bwrap", "bubblewrap"), bash: find("bash", "bash") };
}

function remedy(complaint: string): string {
  if (/uid map|RTM_NEW|loopback/i.test(complaint)) {
    return "AppArmor denies it user namespaces, as Ubuntu 24.04 does by default. Load the bwrap-userns-restrict " +
      "profile from the apparmor-profiles package, or run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0";
  }
  return "It needs user namespaces (sysctl user.max_user_namespaces, kernel.unprivileged_userns_clone). In Docker, " +
    "run the container with --security-opt seccomp=unconfined, apparmor=unconfined and systempaths=unconfined";
}

export async function probe(policy: Policy): Promise<void> {
  const { bwrap, bash } = findPrograms(policy);
  const args = [...ISOLATION, "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", bash, "-c", ":"];
  const { success, stderr } = await new Deno.Command(bwrap, { args, cwd: "/", clearEnv: true }).output();
  const complaint = new TextDecoder().decode(stderr).trim();
  if (!success) throw new Error(`bubblewrap cannot start (${complaint}). ${remedy(complaint)}.`);
}
