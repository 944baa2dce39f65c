// Joins Chat Completions' fragments of tool calls. Servers omit `index` or always send 0, omit, repeat or change `id`,
// and repeat `name`. So a name decides: another name starts a call, and so does the same one after whole arguments.

import { argsText, type DraftCall } from "./draft.ts";

export interface CallDelta {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown };
}

interface OpenCall {
  call: DraftCall;
  /** Takes more of the arguments, and tells whether their outer braces have closed. */
  scan(text: string): boolean;
  isWhole: boolean;
  /** The name came again. It starts a call if arguments follow. */
  next?: { wireId?: string };
}

function braceScanner(): OpenCall["scan"] {
  let depth = 0, opened = false, inString = false, escaped = false;
  return (text) => {
    for (let i = 0; i < text.length; i++) {
      const char = text[i];
      if (escaped) escaped = false;
      else if (char === '"') inString = !inString;
      else if (inString) escaped = char === "\\";
      else if (char === "{") [depth, opened] = [depth + 1, true];
      else if (char === "}") depth--;
    }
    return opened && depth === 0;
  };
}

/** Makes the function that adds each fragment to `calls`, and returns the call that it belongs to. */
export function callJoiner(calls: DraftCall[]): (delta: CallDelta) => DraftCall {
  const byIndex = new Map<number, OpenCall>(), byId = new Map<string, OpenCall>();
  let latest: OpenCall | undefined;

  function start(name: string, wireId: string | undefined): OpenCall {
    const open = { call: { wireId, name, args: "" }, scan: braceScanner(), isWhole: false };
    calls.push(open.call);
    if (wireId) byId.set(wireId, open);
    return open;
  }

  return (delta) => {
    const id = delta.id || undefined, name = delta.function?.name ?? "", args = argsText(delta.function?.arguments);
    let open = delta.index == null ? byId.get(id ?? "") ?? latest : byIndex.get(delta.index);
    if (!open || (name && open.call.name && name !== open.call.name)) open = start(name, id);
    else if (open.isWhole) {
      // Some servers send the whole call once more at the end.
      if (id && id === open.call.wireId && args === open.call.args) return open.call;
      if (name) open.next = { wireId: id ?? open.next?.wireId };
      if (open.next && args.trim()) open = start(open.call.name, open.next.wireId);
    }
    open.call.wireId ??= id;
    open.call.name ||= name;
    open.call.args += args;
    open.isWhole = open.scan(args);
    if (delta.index != null) byIndex.set(delta.index, open);
    latest = open;
    return open.call;
  };
}
