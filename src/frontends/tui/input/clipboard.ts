// A terminal pastes only text, so an image is asked of the system's own clipboard program.

import { UserError } from "../../../protocol/errors.ts";
import type { Image } from "../../../protocol/transcript.ts";

const POWERSHELL = "Add-Type -A System.Windows.Forms; $i = [Windows.Forms.Clipboard]::GetImage(); if ($i) { " +
  "$m = New-Object IO.MemoryStream; $i.Save($m, [Drawing.Imaging.ImageFormat]::Png); " +
  "[Convert]::ToBase64String($m.ToArray()) }";

const ascii = (bytes: Uint8Array) => new TextDecoder().decode(bytes).trim();

function reader(): { command: [string, ...string[]]; decode?(output: Uint8Array): Uint8Array } {
  if (Deno.build.os === "darwin") {
    const decode = (output: Uint8Array) => Uint8Array.fromHex(ascii(output).match(/PNGf([\dA-F]+)/)?.[1] ?? "");
    return { command: ["osascript", "-e", "the clipboard as «class PNGf»"], decode };
  }
  if (Deno.build.os === "windows" || Deno.env.has("WSL_DISTRO_NAME")) {
    const decode = (output: Uint8Array) => Uint8Array.fromBase64(ascii(output));
    return { command: ["powershell.exe", "-NoProfile", "-STA", "-Command", POWERSHELL], decode };
  }
  if (Deno.env.has("WAYLAND_DISPLAY")) return { command: ["wl-paste", "--type", "image/png"] };
  return { command: ["xclip", "-selection", "clipboard", "-target", "image/png", "-out"] };
}

export async function clipboardImage(): Promise<Image> {
  const { command: [program, ...args], decode } = reader();
  let output: Deno.CommandOutput;
  try {
    output = await new Deno.Command(program, { args, stdin: "null", signal: AbortSignal.timeout(10_000) }).output();
  } catch {
    throw new UserError(`Pasting an image needs ${program}. Install it, or save the image and attach it with @path.`);
  }
  const { imageType, loadImage } = await import("../../../images/mod.ts");
  const bytes = output.success && (decode?.(output.stdout) ?? output.stdout);
  if (!bytes || !imageType(bytes)) throw new UserError("There is no image on the clipboard. Attach a file with @path.");
  return await loadImage(bytes, "The clipboard's image");
}
