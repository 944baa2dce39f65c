// Measures the terminal UI in tmux, on Linux. A control-mode client sends each key and sees each byte that Hubble writes,
// so a figure is the whole way from key to screen. Alone: `deno run -A scripts/bench/terminal.ts [EXECUTABLE]`.

import { dirname, join, resolve } from "node:path";
import { bareEnvironment } from "../run.ts";

/** Times are in milliseconds. */
export interface TerminalFigures {
  /** From starting Hubble until the prompt is drawn and has echoed a key. The median. */
  promptMs: number;
  /** The same, until the session is open too. */
  readyMs: number;
  /** A key's echo while 1,000 tokens a second stream into a session of 2,000 messages: the 95th percentile. */
  echoMs: number;
  echoWorstMs: number;
  /** The slowest of some 40 keys after an `@`, until their suggestions among 50,000 files are drawn. */
  completionMs: number;
  /** Processor time over three seconds at the prompt. */
  idleCpuMs: number;
}

const STARTS = 7, KEYS = 100;

const sleep = (ms: number) => new Promise((done) => setTimeout(done, ms));

function percentile(times: number[], share: number): number {
  return Math.round(10 * times.toSorted((a, b) => a - b)[Math.floor((times.length - 1) * share)]!) / 10;
}

/** A home and a workspace, and a model whose replies are `stream`. */
function place(bin: string, stream?: ReadableStream<Uint8Array>) {
  const root = Deno.makeTempDirSync({ prefix: "hubble-bench-" }),
    cwd = join(root, "work"),
    stop = new AbortController();
  const options = { hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} };
  const { addr } = Deno.serve(options, async (request) => {
    await request.arrayBuffer();
    return new Response(request.method === "POST" ? stream : null, {
      headers: { "content-type": "text/event-stream" },
    });
  });
  const env = {
    ...bareEnvironment(root),
    ...{ HUBBLE_BASE_URL: `http://127.0.0.1:${addr.port}/v1`, HUBBLE_MODEL: "bench" },
  };
  Deno.mkdirSync(cwd);
  return {
    ...{ bin, root, options: { cwd, env, clearEnv: true } },
    write(path: string, text = "") {
      Deno.mkdirSync(dirname(join(cwd, path)), { recursive: true });
      Deno.writeTextFileSync(join(cwd, path), text);
    },
    [Symbol.dispose]: () => (stop.abort(), Deno.removeSync(root, { recursive: true })),
  };
}

/** A tmux server whose pane waits for Enter, and then becomes Hubble. */
async function pane({ bin, root, options }: ReturnType<typeof place>, ...args: string[]) {
  const server = ["-u", "-S", join(root, crypto.randomUUID().slice(0, 8)), "-f", "/dev/null"];
  const program = ["sh", "-c", 'echo "pid $$."; read _; exec "$0" "$@"', bin, ...args];
  const tmux = new Deno.Command("tmux", {
    ...{ ...options, stdin: "piped", stdout: "piped" },
    args: [...server, "-C", "new-session", "-x", "120", "-y", "40", ...program],
  }).spawn();
  const input = tmux.stdin.getWriter(), output = tmux.stdout.pipeThrough(new TextDecoderStream());
  let seen = "", onOutput: () => unknown = () => {};
  output.pipeTo(new WritableStream({ write: (text) => void (seen += text, onOutput()) }));
  const sees = (text: string) =>
    new Promise<void>((done, fail) => {
      const timer = setTimeout(
        () => fail(new Error(`The terminal never showed "${text}": ${seen.slice(-600)}`)),
        30_000,
      );
      (onOutput = () => seen.includes(text) && (clearTimeout(timer), done()))();
    });
  await sees("pid ");
  return {
    pid: Number(seen.match(/pid (\d+)/)![1]),
    sees,
    /** Sends keys, by their tmux names, and resolves to how long `text` took to be drawn. */
    async time(keys: string, text: string) {
      const began = performance.now();
      input.write(new TextEncoder().encode(`send-keys ${keys}\n`));
      await sees(text);
      return performance.now() - began;
    },
    forget: () => seen = "",
    async [Symbol.asyncDispose]() {
      // The server ends with its only pane.
      Deno.kill(this.pid, "SIGTERM");
      await tmux.status;
    },
  };
}

function cpuMs(pid: number): number {
  const nanoseconds = ({ name }: Deno.DirEntry) =>
    parseInt(Deno.readTextFileSync(`/proc/${pid}/task/${name}/schedstat`));
  return Array.from(Deno.readDirSync(`/proc/${pid}/task`), nanoseconds).reduce((sum, one) => sum + one) / 1e6;
}

async function measureStart(bin: string) {
  using here = place(bin);
  const prompt: number[] = [], ready: number[] = [];
  // The first start fills the caches, and is the one that is left idle.
  const idleCpuMs = await start(async (pid) => {
    // Past whatever the start leaves to do, such as trying the sandbox and collecting garbage.
    await sleep(12_000);
    const before = cpuMs(pid);
    await sleep(3000);
    return percentile([cpuMs(pid) - before], 1);
  });
  for (let run = 0; run < STARTS; run++) await start(() => {});
  return { promptMs: percentile(prompt.slice(1), 0.5), readyMs: percentile(ready.slice(1), 0.5), idleCpuMs };

  async function start<T>(then: (pid: number) => T | Promise<T>): Promise<T> {
    await using term = await pane(here);
    const began = performance.now();
    prompt.push(await term.time("Enter", "Ask Hubble") + await term.time("QQ", "QQ"));
    await term.sees("% context");
    ready.push(performance.now() - began);
    return await then(term.pid);
  }
}

const MARKDOWN = "## A heading\n\nSome **bold** prose with `code` in it, long enough to be wrapped. ".concat(
  "More words follow. ".repeat(12),
  "\n\n- one item\n- another item\n\n```ts\n",
  "const total = items.map((item) => item.price * 2); // a comment\n".repeat(20),
  "```\n\n| name | value |\n|---|---|\n| alpha | 1 |\n| 日本語 | 2 |\n\n",
);

async function measureEcho(bin: string) {
  const { readable, writable } = new TextEncoderStream(), writer = writable.getWriter();
  const send = (content: string) => {
    writer.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta: { content } }] })}\n\n`).catch(() => {});
  };
  using here = place(bin, readable);
  // 50 steps of 39 calls: with their results, 2,000 messages.
  const steps = Array.from({ length: 50 }, (_, step) => ({
    toolCalls: Array.from({ length: 39 }, (_, call) => {
      here.write(`${step}/${call}`, "A note.");
      return { name: "read_file", args: { path: `${step}/${call}` } };
    }),
  }));
  here.write("script.json", JSON.stringify([...steps, { content: "Read them." }]));
  const args = ["-p", "Read the notes.", "--quiet", "--max-turns", "60", "-m", "scripted:script.json"];
  const { success, stderr } = await new Deno.Command(bin, { ...here.options, args, stdin: "null" }).output();
  if (!success) throw new Error(`The long session could not be made: ${new TextDecoder().decode(stderr)}`);

  await using term = await pane(here, "-c", "-m", "custom:bench");
  await term.time("Enter", "% context");
  send("Starting.\n\n");
  await term.time("go Enter", "Starting.");
  const tokens = MARKDOWN.match(/[^]{1,4}/g)!, began = performance.now(), times: number[] = [];
  let sent = 0;
  const streaming = setInterval(() => {
    while (sent < performance.now() - began) send(tokens[sent++ % tokens.length]!);
  }, 2);
  try {
    for (let count = 1; count <= KEYS; count++) {
      term.forget();
      times.push(await term.time("Q", "Q".repeat(count)));
      await sleep(37);
    }
  } finally {
    clearInterval(streaming);
  }
  // The stream must have been shown all along.
  send("\nfinished\n");
  await term.sees("finished");
  return { echoMs: percentile(times, 0.95), echoWorstMs: percentile(times, 1) };
}

async function measureCompletion(bin: string) {
  using here = place(bin);
  here.write(".git/HEAD", "ref: refs/heads/main\n");
  for (let index = 0; index < 50_000; index++) {
    const folder = Math.floor(index / 100);
    here.write(`packages/area_${folder % 20}/module_${folder}/src/component_${folder}_${index % 100}.ts`);
  }
  await using term = await pane(here);
  await term.time("Enter", "% context");
  const times: number[] = [];
  const wanted = {
    component_123_45: "123_45.ts",
    mod77comp9: "77_9.ts",
    area3srcts: "area_3/",
    pkgs499_99: "499_99.ts",
  };
  for (const [query, match] of Object.entries(wanted)) {
    term.forget();
    await term.time("@", "packages/");
    // A key's frame holds its suggestions too.
    for (let count = 1; count <= query.length; count++) {
      times.push(await term.time(query[count - 1]!, `@${query.slice(0, count)}`));
    }
    await term.sees(match);
    await term.time("C-u", "Ask Hubble");
  }
  return { completionMs: percentile(times, 1) };
}

export async function terminalFigures(bin: string): Promise<TerminalFigures> {
  return { ...await measureStart(bin), ...await measureEcho(bin), ...await measureCompletion(bin) };
}

if (import.meta.main) console.log(await terminalFigures(resolve(Deno.args[0] ?? "dist/hubble")));
