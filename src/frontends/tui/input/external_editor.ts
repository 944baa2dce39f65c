import { join } from "node:path";
import { UserError } from "../../../protocol/errors.ts";
import type { Ui } from "../ui.ts";

const IS_WINDOWS = Deno.build.os === "windows";

/** Opens a file in the user's editor, and waits for it to close. */
export async function editFile(ui: Ui, path: string): Promise<void> {
  const editor = Deno.env.get("VISUAL") || Deno.env.get("EDITOR") || (IS_WINDOWS ? "notepad" : "vi");
  // The variable may hold arguments, so a shell reads it. The path is never part of the script.
  const [shell, ...args] = IS_WINDOWS
    ? ["cmd", "/d", "/s", "/c", `"${editor} "%HUBBLE_FILE%""`]
    : ["sh", "-c", `${editor} "$HUBBLE_FILE"`];
  const command = new Deno.Command(shell!, { args, env: { HUBBLE_FILE: path }, windowsRawArguments: true });
  const { code } = await ui.lend(() => command.spawn().status);
  if (code !== 0) throw new UserError(`The editor "${editor}" ended with code ${code}. Set EDITOR to one that works.`);
}

export async function editText(ui: Ui, text: string): Promise<string> {
  const folder = await Deno.makeTempDir({ prefix: "hubble-draft-" }), path = join(folder, "message.md");
  try {
    await Deno.writeTextFile(path, text);
    await editFile(ui, path);
    return new TextDecoder().decode(await Deno.readFile(path)).replaceAll("\r\n", "\n").trimEnd();
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}
