// The built executable in a real terminal: a tmux server of its own, on a socket in the scratch folder.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { modelServer } from "./model_server.ts";
import { HUBBLE, scratch } from "./scratch.ts";
import { until } from "./test.ts";

export const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

let sockets = 0;

/**
 * Runs Hubble in `box`, a `scratch()`. When it exits, the pane shows `[exit CODE]` and the terminal's settings.
 * `command` runs in its place. Use it with `using`.
 */
export function terminal(box, args = [], { env = {}, columns = 100, rows = 30, command } = {}) {
  const socket = join(box.root, `tmux-${++sockets}`), config = join(box.root, "tmux.conf");
  const options = {
    cwd: box.work,
    env: { ...box.env, LANG: "C.UTF-8", SHELL: "/bin/sh" },
    encoding: "utf8",
    maxBuffer: 1e8,
  };
  const tmux = (...words) => execFileSync("tmux", ["-u", "-S", socket, "-f", config, ...words], options);
  const variables = Object.entries(env).map(([name, value]) => quote(`${name}=${value}`)).join(" ");
  const hubble = `sh -c 'echo $$ >"$0"; exec "$@"' ${[`${socket}.pid`, HUBBLE, ...args].map(quote).join(" ")}`;
  box.write(config, "set -g history-limit 20000\nset -g status off\nset -s escape-time 0\n");
  const script = `env ${variables} ${command ?? hubble}; code=$?; stty -a; echo "[exit $code]"; exec sleep 600`;
  tmux("new-session", "-d", "-x", `${columns}`, "-y", `${rows}`, script);

  const self = {
    tmux,
    /** Hubble's own process. */
    pid: () => Number(box.read(`${socket}.pid`)),
    screen: (...flags) => tmux("capture-pane", "-p", ...flags).trimEnd(),
    /** The scrollback and the screen. */
    all: (...flags) => self.screen("-S", "-", ...flags),
    /** One of tmux's own facts about the pane, such as `cursor_x`. */
    fact: (name) => tmux("display-message", "-p", `#{${name}}`).trim(),
    /** Keys by their tmux names, such as `Enter` and `C-c`. */
    press: (...keys) => void tmux("send-keys", ...keys),
    type: (text) => void tmux("send-keys", "-l", "--", text.replace(/;$/, "\\;")),
    enter: (text) => (self.type(text), self.press("Enter")),
    paste(text) {
      box.write(`${socket}.paste`, text);
      tmux("load-buffer", `${socket}.paste`, ";", "paste-buffer", "-p", "-d");
    },
    resize: (columns, rows) => void tmux("resize-window", "-x", `${columns}`, "-y", `${rows}`),
    /** Waits for a text or pattern to be on the screen or in the scrollback. */
    sees: (wanted) => waitFor(() => holds(self.all(), wanted), wanted),
    loses: (unwanted) => waitFor(() => !holds(self.screen(), unwanted), `${unwanted} to go`),
    /** Waits for an open session, an empty input line and no work. */
    idle: () =>
      waitFor(() => /^(?![^]*(Esc stops|Stopping))[^]*❯ Ask Hubble[^]*% context/.test(self.screen()), "the prompt"),
    /** Enters a line, and waits for its answer. */
    async run(text, wanted) {
      self.enter(text);
      await self.sees(wanted);
      await self.idle();
    },
    /** Waits for a question to be on the screen, and presses a key. */
    async answer(question, key) {
      await waitFor(() => holds(self.screen(), question), question);
      self.type(key);
    },
    [Symbol.dispose]: () => void tmux("kill-server"),
  };
  const holds = (text, wanted) => typeof wanted === "string" ? text.includes(wanted) : wanted.test(text);
  const waitFor = (check, what) => until(check, () => `${what} in:\n${self.all().slice(-4000)}`);
  return self;
}

/** A scratch folder, a model that plays `script`, and Hubble waiting at its prompt. `prepare` gets the folder first. */
export async function chat(script = [], { files, args, env, prepare, ...options } = {}) {
  using owned = new DisposableStack();
  const box = owned.use(scratch(files)), server = owned.use(modelServer(script));
  prepare?.(box);
  const terminals = owned.use(new DisposableStack());
  const open = (args, more) =>
    terminals.use(terminal(box, args, { ...options, env: { ...server.env, ...env }, ...more }));
  const term = open(args);
  await term.idle();
  const kept = owned.move();
  return { ...term, box, server, open, [Symbol.dispose]: () => kept.dispose() };
}

/** A reply that the test writes piece by piece. Put `turn` in the script. */
export function slowReply() {
  const { readable, writable } = new TextEncoderStream(), writer = writable.getWriter();
  const send = (choice) =>
    void writer.write(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`).catch(() => {});
  return {
    turn: () => new Response(readable, { headers: { "content-type": "text/event-stream" } }),
    write: (content) => send({ delta: { content } }),
    think: (text) => send({ delta: { reasoning_content: text } }),
    /** Ends the reply, with a tool call if one is named. */
    end(name, args) {
      const call = {
        index: 0,
        id: crypto.randomUUID(),
        type: "function",
        function: { name, arguments: JSON.stringify(args) },
      };
      send({ delta: name ? { tool_calls: [call] } : {}, finish_reason: name ? "tool_calls" : "stop" });
      writer.write("data: [DONE]\n\n").then(() => writer.close()).catch(() => {});
    },
  };
}
