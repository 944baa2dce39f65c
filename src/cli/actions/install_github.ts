import { existingFolder } from "../../config/home.ts";
import { type InstallOptions, installWorkflow } from "../../frontends/github/install.ts";
import { print } from "../../platform/stdio.ts";

export async function installGithub({ cwd = ".", ...options }: InstallOptions & { cwd?: string }): Promise<void> {
  print((await installWorkflow(existingFolder(cwd, "The workspace"), options)).join("\n"));
}
