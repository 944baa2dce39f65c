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
