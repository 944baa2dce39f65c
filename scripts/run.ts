import { join } from "node:path";

export const ROOT = join(import.meta.dirname!, "..");

/** Runs the Deno that runs this script, in the project's folder, and returns its exit code. */
export async function deno(args: string[], env: Record<string, string> = {}): Promise<number> {
  return (await new Deno.Command(Deno.execPath(), { args, env, cwd: ROOT }).spawn().status).code;
}

export async function denoOrExit(args: string[]): Promise<void> {
  const code = await deno(args);
  if (code !== 0) Deno.exit(code);
}

/** An environment in which Hubble meets nothing of this machine's user: no settings, keychain or local model server. */
export function bareEnvironment(home: string): Record<string, string> {
  const quiet = { HUBBLE_LOCAL_SERVERS: "off", HUBBLE_KEY_STORE: "file" };
  return { PATH: Deno.env.get("PATH")!, HOME: home, LANG: "C.UTF-8", ...quiet };
}
