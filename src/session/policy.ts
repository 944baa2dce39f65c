import { join } from "node:path";
import type { Config } from "../config/config.ts";
import { existingFolder } from "../config/home.ts";
import { absolutePath, realPath } from "../platform/paths.ts";
import type { Policy } from "../protocol/policy.ts";
import type { Launch } from "./launch.ts";

export const outputFolder = (home: string, sessionId: string) => join(home, "output", sessionId);

/** The one place where settings become a policy. */
export function policyFor(config: Config, launch: Launch, sessionId: string): Policy {
  const { settings, workspace, home } = config;
  return {
    mode: settings.permission_mode,
    rules: settings.permissions,
    workspace,
    additionalDirs: settings.additional_dirs.map((path) => existingFolder(path, "The additional folder", workspace)),
    stateDir: home,
    outputDir: outputFolder(home, sessionId),
    allowSecretFiles: settings.allow_secret_files,
    readOnly: false,
    sandbox: {
      kind: launch.sandbox && settings.shell_sandbox === "off" ? "auto" : settings.shell_sandbox,
      strict: launch.sandbox === "strict",
      network: launch.sandbox ? false : settings.sandbox_network,
      allowedDomains: settings.allowed_domains,
      writable: settings.sandbox_writable.map((path) => realPath(absolutePath(path, workspace))),
      image: settings.sandbox_image,
      memory: settings.sandbox_memory,
      cpus: settings.sandbox_cpus,
    },
  };
}
