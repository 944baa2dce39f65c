import assert from "node:assert/strict";
import { call, modelServer } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test, until } from "../support/test.ts";
import { everythingOver, fake, fakeRemote, offered, serve, text, tool, unmarked } from "./support.ts";

const mcpTools = (request) => offered(request).filter((name) => name.includes("mcp"));

test("each server that cannot start is named with its cause, and the rest work", ["posix"], async () => {
  using box = scratch();
  using page = serve(() => new Response("<h1>Welcome</h1>", { headers: { "content-type": "text/html" } }));
  using broken = serve(() => new Response("database is down", { status: 500 }));
  using locked = serve(() => new Response(null, { status: 401 }));
  using silent = serve(() => new Response(new ReadableStream(), { headers: { "content-type": "text/event-stream" } }));
  using listless = fakeRemote({ hang: "tools/list" });
  using rude = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  (async () => {
    for await (const connection of rude) connection.close();
  })();
  const cases = {
    missing: [{ command: ["no-such-program"] }, /cannot run no-such-program/],
    crashes: [{ command: ["sh", "-c", "echo 'no licence file' >&2; exit 3"] }, /exited with code 3: no licence file/],
    hangs: [{ command: ["sleep", "120"], timeout: 1 }, /did not answer within 1 s/],
    listless: [{ url: listless.url, timeout: 1 }, /did not answer within 1 s/],
    silent: [{ url: silent.origin, transport: "sse", timeout: 1 }, /did not answer within 1 s/],
    page: [{ url: page.origin }, /text\/html/],
    broken: [{ url: broken.origin }, /HTTP 500.*database is down/],
    locked: [{ url: locked.origin }, /hubble mcp login locked/],
    older: [{ url: locked.origin, transport: "sse" }, /hubble mcp login older/],
    keyed: [{ url: locked.origin, headers: { Authorization: "Bearer x" } }, /refused the Authorization header/],
    unset: [{ url: page.origin, headers: { "X-Key": "${NOT_SET}" } }, /\$\{NOT_SET\}, which is not set/],
    leaky: [{ url: `http://127.0.0.1:${rude.addr.port}/hunter2?key=hunter2` }, /cannot be reached/],
    schemeless: [{ url: "mcp" }, /must start with http/],
  };
  const servers = Object.fromEntries(Object.entries(cases).map(([name, [server]]) => [name, server]));
  box.settings({ mcp_servers: { ...servers, good: fake(box) } });
  const [run, list] = await Promise.all([
    box.play([call("mcp__good__echo", {})], ["--yolo"]),
    box.run(["mcp", "list"]),
  ]);
  assert.deepEqual([run.code, mcpTools(run.requests[0])], [0, ["mcp__good__echo"]]);
  assert.equal(unmarked(run.results[0]), "echo ran with {}");
  for (const [name, [, cause]] of Object.entries(cases)) {
    assert.match(run.stderr.split("\n").find((line) => line.includes(`MCP server ${name}:`)) ?? run.stderr, cause);
    assert.match(list.stdout.split("\n").find((line) => line.startsWith(`${name} `)), cause);
  }
  assert.doesNotMatch(run.stderr + list.stdout, /hunter2/);
  assert.match(list.stdout, /^good +ready +stdio, 1 tool$/m);
  assert.match(list.stdout, /^locked +needs login/m);
});

test("a bad tool is named and left out, and one that an API would refuse is kept out of the tool list", async () => {
  const object = (properties, more) => ({ inputSchema: { type: "object", properties, ...more } });
  using server = fakeRemote({
    tools: [
      tool("fine", { description: "half a pair: \ud83d" }),
      { name: "bare" },
      tool("typo", object({ a: { type: "strng" } })),
      tool("dangling", object({ a: { $ref: "#/$defs/gone" } })),
      tool("list", { inputSchema: { type: "array" } }),
      tool("words", { inputSchema: "an object" }),
      null,
      tool("either", object({}, { anyOf: [{ required: ["a"] }, { required: ["b"] }] })),
      tool("odata", object({ $filter: { type: "string" } })),
      tool("fine"),
    ],
  });
  using box = scratch();
  box.settings({ mcp_servers: { s: { url: server.url } } });
  const script = [call("call_mcp_tool", { name: "mcp__s__odata", arguments: '{"$filter":"x"}' })];
  const { stderr, requests, results } = await box.play(script, ["--yolo"]);
  assert.deepEqual(mcpTools(requests[0]), ["mcp__s__bare", "mcp__s__fine", "find_mcp_tools", "call_mcp_tool"]);
  for (const name of ["typo", "dangling", "list", "words"]) {
    assert.match(stderr, new RegExp(`server s: .*"${name}".*bad schema`));
  }
  assert.doesNotMatch(JSON.stringify(requests[0]), /\\ud83d/);
  assert.equal(unmarked(results[0]), 'odata ran with {"$filter":"x"}');
});

test("a bad image, audio or a flood reaches the model as a short note, and null stays null where it is allowed", async () => {
  const image = (data) => ({ type: "image", mimeType: "image/png", data });
  const content = [image(btoa("not a picture")), image("%%%"), { type: "audio", mimeType: "audio/wav", data: "AAAA" }];
  const tools = [
    tool("odd", { result: { content, structuredContent: { answer: 42 } } }),
    tool("long", { flood: 5_000_000 }),
    tool("assign", { inputSchema: { type: "object", properties: { to: { type: ["string", "null"] } } } }),
    tool("endless", { flood: 40_000_000 }),
  ];
  using box = scratch();
  box.settings({ mcp_servers: { s: fake(box, { tools }) } });
  const script = tools.map(({ name }) => call(`mcp__s__${name}`, { to: null }));
  const { code, requests, results } = await box.play(script, ["--yolo"]);
  assert.equal(code, 0);
  assert.match(unmarked(results[0]), /not a PNG.*\n.*not base64.*\n.*audio\/wav.*\n{"answer":42}$/);
  assert.doesNotMatch(JSON.stringify(requests.at(-1)), /image_url/);
  assert.match(unmarked(results[1]), /^x{15000}\n.*left out.*\nx{15000}$/);
  assert.equal(unmarked(results[2]), 'assign ran with {"to":null}');
  assert.match(results[3], /over the limit of 32 MB/);
});

test("a program that dies in a call is named, and is not started again", async () => {
  using box = scratch();
  const s = fake(box, { tools: [tool("die", { exit: 9 }), tool("echo")] });
  box.settings({ mcp_servers: { s } });
  const { code, stderr, results } = await box.play([call("mcp__s__die", {}), call("mcp__s__echo", {})], ["--yolo"]);
  assert.equal(code, 0);
  assert.match(stderr, /MCP server s: .*exited with code 9: Error: the disk is on fire/);
  assert.match(results[0], /code 9.*may have acted/s);
  assert.match(results[1], /not available/);
  assert.equal(s.heard("started").length, 1);
});

test("an HTTP server that forgot the session gets a new one, and a call that may have run is not sent twice", async () => {
  let failures = 0;
  using server = fakeRemote(
    { tools: [tool("echo", { annotations: { readOnlyHint: true } }), tool("pay")] },
    (request, message) => {
      if (message?.params?.name === "pay") return failures++, new Response("gateway timeout", { status: 504 });
      const isForgotten = message?.method === "tools/call" && request.headers.get("mcp-session-id") === "session-1";
      if (isForgotten) return new Response(null, { status: 404 });
    },
  );
  using box = scratch();
  box.settings({ mcp_servers: { s: { url: server.url } } });
  const together = { toolCalls: [1, 2, 3].map((n) => ({ name: "mcp__s__echo", args: { n } })) };
  const { results } = await box.play([together, call("mcp__s__pay", {})], ["--yolo"]);
  assert.deepEqual(results.slice(0, 3).map(unmarked), [1, 2, 3].map((n) => `echo ran with {"n":${n}}`));
  assert.match(results[3], /504.*may have acted/s);
  assert.deepEqual([failures, server.heard("initialize").length], [1, 2]);
});

test("a call does not wait out its timeout when its HTTP stream ends without an answer", async () => {
  using server = fakeRemote({ tools: [tool("cut"), tool("echo")] }, (_, message) => {
    if (message?.params?.name === "cut") {
      return new Response(": hi\n\n", { headers: { "content-type": "text/event-stream" } });
    }
  });
  using box = scratch();
  box.settings({ mcp_servers: { s: { url: server.url, timeout: 20 } } });
  const { results } = await box.play([call("mcp__s__cut", {}), call("mcp__s__echo", {})], ["--yolo"]);
  assert.match(results[0], /broke off/);
  assert.equal(unmarked(results[1]), "echo ran with {}");
});

test("a remote server that goes away in a call is named", async () => {
  using server = await everythingOver("streamableHttp", "/mcp");
  using box = scratch();
  using model = modelServer([call("mcp__s__trigger-long-running-operation", { duration: 100, steps: 1 })]);
  box.settings({ mcp_servers: { s: { url: server.url, timeout: 60 } } });
  const run = box.start(["-p", "Go.", "--yolo"], { env: model.env });
  await until(() => run.stderr.includes("long-running"));
  server[Symbol.dispose]();
  const { code, stderr } = await run.done;
  assert.equal(code, 0);
  assert.match(stderr, /MCP server s: lost/);
  assert.match(model.results[0], /The MCP server s (failed|is not available)/);
});

test("a silent call times out and is cancelled, and one that reports progress may take longer", async () => {
  const annotations = { readOnlyHint: true };
  const tools = [
    tool("stuck", { never: true, annotations }),
    tool("slow", { steps: 14, result: text("done"), annotations }),
  ];
  using s = fakeRemote({ tools });
  using box = scratch();
  box.settings({ mcp_servers: { s: { url: s.url, timeout: 3 } } });
  const both = { toolCalls: [{ name: "mcp__s__stuck" }, { name: "mcp__s__slow" }] };
  const { results } = await box.play([both], ["--yolo"]);
  assert.match(results[0], /did not answer within 3 s/);
  assert.equal(unmarked(results[1]), "done");
  assert.deepEqual(s.heard("notifications/cancelled").map(({ params }) => params.requestId), [
    s.heard("tools/call").find(({ params }) => params.name === "stuck").id,
  ]);
});

function isRunning(pid) {
  const { stdout } = new Deno.Command("ps", { args: ["-o", "stat=", "-p", `${pid}`] }).outputSync();
  return /^\s*[^Z\s]/.test(new TextDecoder().decode(stdout));
}

for (const signal of ["SIGINT", "SIGKILL"]) {
  test(`after ${signal} nothing is left of a server that will not stop`, ["posix", "ps"], async () => {
    using box = scratch();
    using model = modelServer([call("mcp__s__echo", {}), call("mcp__s__stuck", {})]);
    const s = fake(box, { stubborn: true, tools: [tool("echo"), tool("stuck", { never: true })] });
    box.settings({ mcp_servers: { s } });
    const run = box.start(["-p", "Go.", "--yolo"], { env: model.env });
    const stuck = await until(() => s.heard("tools/call")[1]);
    const [{ pids }] = s.heard("started");
    assert.deepEqual(pids.map(isRunning), [true, true]);
    Deno.kill(run.child.pid, signal);
    const { code, stderr } = await run.done;
    await until(() => !pids.some(isRunning));
    if (signal === "SIGKILL") return;
    assert.equal(code, 130, stderr);
    assert.deepEqual(s.heard("notifications/cancelled").map(({ params }) => params.requestId), [stuck.id]);
  });
}
