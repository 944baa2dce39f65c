// Which shell runs commands on this machine, and how a command is handed to it.

import { findProgram, insideAny, trustedPath } from "../platform/programs.ts";
import { UserError } from "../protocol/errors.ts";
import type { Policy } from "../protocol/policy.ts";
import type { ShellProgram } from "./sandbox.ts";

/** A program of the user's, never one that a command could have left in a folder that it writes. */
export function findHostProgram(name: string, { workspace, additionalDirs, sandbox }: Policy): string | undefined {
  return findProgram(name, trustedPath(insideAny([workspace, ...additionalDirs, ...sandbox.writable])));
}

const posix = (name: string) => (path: string): ShellProgram => ({
  name,
  posix: true,
  argv: (command) => [path, "-c", command],
});

/** The command travels as base64, which no layer of Windows quoting can alter. */
const powershell = (name: string) => (path: string): ShellProgram => ({
  name,
  posix: false,
  argv(command) {
    const encoded = btoa(Array.from(new TextEncoder().encode(command), (byte) => String.fromCharCode(byte)).join(""));
    const script = [
      "$ProgressPreference = 'SilentlyContinue'",
      "[Console]::OutputEncoding = $OutputEncoding = New-Object Text.UTF8Encoding $false",
      `Invoke-Expression ([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('${encoded}')) + [char]10 + ` +
      "'if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 } }')",
    ];
    return [path, "-NoLogo", "-NoProfile", "-NonInteractive", "-Command", script.join("; ")];
  },
});

const SHELLS = {
  bash: posix("bash"),
  sh: posix("sh"),
  pwsh: powershell("PowerShell 7"),
  powershell: powershell("Windows PowerShell 5 (it has no && or ||)"),
  // With /s, cmd takes off the outer quotes and leaves the rest alone.
  cmd: (path: string): ShellProgram => ({
    name: "cmd.exe",
    posix: false,
    argv: (command) => [path, "/d", "/s", "/c", `"chcp 65001 >nul & ${command}"`],
  }),
};

/** `setting` is the `shell` setting. */
export function chooseShell(
  setting: string,
  find: (name: string) => string | undefined,
  os = Deno.build.os,
): ShellProgram {
  const usual = os === "windows" ? ["pwsh", "powershell", "cmd"] : ["bash", "sh"];
  const names = setting === "auto" ? usual : [setting];
  for (const name of names) {
    // The bash on Windows' PATH starts WSL, where the workspace has another name. Git brings a native one.
    const path = name === "bash" && os === "windows"
      ? find("git")?.replace(/\\(cmd|mingw64\\bin|bin)\\git\.exe$/i, "\\bin\\bash.exe")
      : find(name);
    if (path) return SHELLS[name as keyof typeof SHELLS](path);
  }
  if (setting === "auto" && os !== "windows") return SHELLS.sh("/bin/sh");
  throw new UserError(`Cannot find ${names.join(" or ")} on PATH. Install it, or change the "shell" setting.`);
}

export const CONTAINER_SHELL: ShellProgram = {
  name: "bash (or sh) in a Linux container, at /workspace",
  posix: true,
  argv: (command) => ["sh", "-c", 'exec "$(command -v bash || echo sh)" -c "$0" 2>&1', command],
};
