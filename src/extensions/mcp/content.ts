// From the blocks that a server sends to text and images that any model takes.

import { messageOf } from "../../protocol/errors.ts";
import type { Image } from "../../protocol/transcript.ts";
import { isRecord } from "../../text/json.ts";

const MAX_IMAGES = 10;

export interface Content {
  text: string;
  images: Image[];
}

/** What cannot be passed on is named in the text, so that the model knows that it was there. */
export async function readContent(blocks: unknown): Promise<Content> {
  const texts: string[] = [], images: Image[] = [];

  async function addImage(base64: unknown): Promise<string> {
    if (images.length === MAX_IMAGES) return `[An image was left out: the limit is ${MAX_IMAGES}.]`;
    try {
      const { loadImage } = await import("../../images/mod.ts");
      images.push(await loadImage(Uint8Array.fromBase64(String(base64).replace(/^data:[^,]*,/, "")), "It"));
      return `[Image ${images.length}]`;
    } catch (error) {
      return `[An image was left out. ${error instanceof SyntaxError ? "It is not base64." : messageOf(error)}]`;
    }
  }

  async function describe({ type, text, data, mimeType, resource, uri, name }: Record<string, unknown>) {
    if (type === "text") return String(text ?? "");
    if (type === "image") return await addImage(data);
    if (type === "resource_link") return `[Link to the resource ${uri}: ${name}]`;
    if (type !== "resource" || !isRecord(resource)) return `[Content of type ${mimeType ?? type} was left out.]`;
    return `[Resource ${resource.uri}]\n${resource.text ?? await describeBlob(resource)}`;
  }

  async function describeBlob({ blob, mimeType = "unknown" }: Record<string, unknown>) {
    if (/^image\/(?!svg)/.test(String(mimeType))) return await addImage(blob);
    try {
      const text = new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.fromBase64(String(blob)));
      if (!text.includes("\0")) return text;
    } catch { /* It is not text. */ }
    return `[Binary content of type ${mimeType} was left out.]`;
  }

  for (const block of [blocks ?? []].flat()) texts.push(isRecord(block) ? await describe(block) : String(block));
  return { text: texts.join("\n"), images };
}
