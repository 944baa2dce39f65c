/** What a release is built for, by Rust target triple, with the names that npm's native packages give each. */
export const TARGETS: Record<string, { os: string; arch: string; abi: string }> = {
  "x86_64-unknown-linux-gnu": { os: "linux", arch: "x64", abi: "-gnu" },
  "aarch64-unknown-linux-gnu": { os: "linux", arch: "arm64", abi: "-gnu" },
  "x86_64-apple-darwin": { os: "darwin", arch: "x64", abi: "" },
  "aarch64-apple-darwin": { os: "darwin", arch: "arm64", abi: "" },
  "x86_64-pc-windows-msvc": { os: "win32", arch: "x64", abi: "-msvc" },
};

export const executableSuffix = (target: string) => target.includes("windows") ? ".exe" : "";

/** The name of a target's executable in a release. */
export const releaseFile = (target: string) => `hubble-${target}${executableSuffix(target)}`;
