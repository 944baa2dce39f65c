import { CALL_TAG } from "./text_calls.ts";

const THINK = "<think>", THINK_END = "</think>";

/** How much of the end of `text` could be the start of `tag`. */
function partialTag(text: string, tag: string): number {
  const tail = text.slice(1 - tag.length);
  const at = tail.lastIndexOf("<");
  return at >= 0 && tag.startsWith(tail.slice(at)) ? tail.length - at : 0;
}

/**
 * Sorts streamed text into reasoning (a leading `<think>` block) and answer, and holds back everything from a
 * `<tool_call>` on. A tag may be cut anywhere.
 */
export function inlineTags(emit: (type: "text" | "reasoning", delta: string) => void) {
  let state: "start" | "reasoning" | "gap" | "text" | "calls" = "start";
  let held = "", space = "", thought = false;

  function push(delta: string): void {
    if (state === "calls") return void (held += delta);
    let text = held + delta;
    held = "";
    if (state === "start" || state === "gap") {
      const trimmed = text.trimStart();
      space += text.slice(0, text.length - trimmed.length);
      if (!trimmed) return;
      if (state === "start" && trimmed.startsWith(THINK)) {
        [state, space, thought] = ["reasoning", "", true];
        return push(trimmed.slice(THINK.length));
      }
      if (state === "start" && THINK.startsWith(trimmed)) return void (held = trimmed);
      text = thought ? trimmed : space + trimmed;
      state = "text";
    }
    const tag = state === "reasoning" ? THINK_END : CALL_TAG;
    const at = text.indexOf(tag);
    const end = at >= 0 ? at : text.length - partialTag(text, tag);
    emit(state, text.slice(0, end));
    if (at >= 0 && state === "reasoning") {
      state = "gap";
      return push(text.slice(at + tag.length));
    }
    if (at >= 0) state = "calls";
    held = text.slice(end);
  }

  /** `calls` is the text from the first call on. `gap` is the space after `</think>`, if there was one. */
  function end(): { calls: string; gap?: string } {
    if (state !== "calls") emit(state === "reasoning" ? state : "text", held);
    return { calls: state === "calls" ? held : "", gap: thought ? space : undefined };
  }

  return { push, end };
}
