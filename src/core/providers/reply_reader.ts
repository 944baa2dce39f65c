import type { ModelTarget } from "../../protocol/model.ts";
import { isRecord } from "../../text/json.ts";
import type { Draft } from "./draft.ts";
import { httpError, ModelError, streamError } from "./errors.ts";
import { formatOf } from "./formats/mod.ts";
import { framer } from "./framing.ts";

/** How the start of a reply looks in any format. */
const REPLY = /^\s*((data|event|id|retry)?:|$)|"(choices|candidates|model|object|role|type)"/;

/** Reads a response's bytes into `draft`. `feed` returns true at `[DONE]`, and `end` throws unless the reply is whole. */
export function replyReader(target: ModelTarget, draft: Draft) {
  const read = formatOf(target).reader(draft), { host } = new URL(target.baseUrl);
  let isDone = false, isGarbled = false, opening = "";
  const frames = framer((value) => {
    if (value === "[DONE]") isDone = true;
    else if (typeof value === "string") isGarbled ||= value.startsWith("{");
    if (!isRecord(value)) return;
    const error = value.error ?? (isRecord(value.response) ? value.response.error : undefined);
    if (error || value.type === "error" || value.object === "error") throw streamError(target, error ?? value);
    try {
      read(value);
    } catch {
      isGarbled = true;
    }
  });
  return {
    feed(bytes: Uint8Array): boolean {
      if (opening.length < 500) opening += new TextDecoder().decode(bytes.subarray(0, 500));
      frames.feed(bytes);
      return isDone;
    },
    end(): void {
      frames.end();
      // A lost piece could be part of a file's new content, so the rest is worth nothing.
      if (isGarbled) throw new ModelError("server", `${host} sent a reply that cannot be read.`);
      if (draft.finish) return;
      if (!REPLY.test(opening)) throw httpError(target, 200, opening);
      throw new ModelError("server", `${host} ended its reply before finishing.`);
    },
  };
}
