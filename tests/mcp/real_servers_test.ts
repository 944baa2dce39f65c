import assert from "node:assert/strict";
import { call } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";
import { everythingOver, offered, real, unmarked } from "./support.ts";

const DOCUMENT = "demo://resource/static/document/architecture.md";

async function useEverything(server) {
  using box = scratch();
  box.settings({ mcp_servers: { all: server } });
  const script = [
    call("mcp__all__echo", { message: "héllo ✓" }),
    call("mcp__all__get-sum", { a: "2", b: 3 }),
    call("mcp__all__get-structured-content", { location: "Chicago" }),
    call("mcp__all__get-sum", { a: "two", b: 3 }),
    call("list_resources", {}),
    call("read_resource", { uri: DOCUMENT }),
    call("mcp__all__get-tiny-image", {}),
  ];
  const prompt = '/mcp__all__args-prompt city="New York" state=NY';
  const { code, stderr, requests, results } = await box.play(script, ["--allow", "mcp__all"], { prompt });
  assert.equal(code, 0, stderr);
  assert.doesNotMatch(stderr, /warning: MCP/);
  assert.match(requests[0].messages.at(-1).content, /weather in New York, NY/);
  const [echo, sum, structured, refused, list, document] = results.map(unmarked);
  assert.equal(echo, "Echo: héllo ✓");
  assert.match(sum, /is 5/);
  assert.equal(typeof JSON.parse(structured).temperature, "number");
  assert.match(refused, /validation|invalid/i);
  assert.ok(list.includes(DOCUMENT) && list.includes("{resourceId}"), list);
  assert.match(document, /# Everything Server/);
  assert.match(JSON.stringify(requests.at(-1).messages.at(-1)), /data:image\/png;base64,iVBOR/);
}

test("server-everything works over stdio", () => useEverything(real("server-everything", "stdio")));

test("server-everything works over Streamable HTTP", async () => {
  using server = await everythingOver("streamableHttp", "/mcp");
  await useEverything({ url: server.url, transport: "http" });
});

test("server-everything works over HTTP+SSE, which is found by itself", async () => {
  using server = await everythingOver("sse", "/sse");
  await useEverything({ url: server.url });

  using box = scratch();
  const { url } = server;
  box.settings({ mcp_servers: { auto: { url }, http: { url, transport: "http" }, sse: { url, transport: "sse" } } });
  const listed = JSON.parse((await box.run(["mcp", "list", "--json"])).stdout);
  assert.deepEqual(listed.map(({ state, transport }) => transport ?? state), ["sse", "failed", "sse"]);
});

test("server-filesystem, from a project's .mcp.json, runs only once that is trusted, and its writes can be undone", async () => {
  const { command: [command, ...args], env } = real("server-filesystem", ".");
  using box = scratch({ "a.txt": "old\n", ".mcp.json": { mcpServers: { fs: { command, args, env } } } });
  const untrusted = await box.play([], ["--yolo"]);
  assert.ok(!offered(untrusted.requests[0]).some((name) => name.includes("mcp")));

  const { results, requests, json } = await box.play([
    call("mcp__fs__read_text_file", { path: box.path("a.txt") }),
    call("mcp__fs__write_file", { path: box.path("a.txt"), content: "new\n" }),
  ], ["--trust", "--yolo"]);
  assert.equal(unmarked(results[0]), "old\n");
  assert.equal(box.read("a.txt"), "new\n");
  assert.ok(!offered(requests[0]).includes("list_resources"));
  await box.run(["undo", json.session_id]);
  assert.equal(box.read("a.txt"), "old\n");
});

test("a server gets its own env and a minimal environment, and its secrets stay out of the conversation", async () => {
  using box = scratch();
  const server = real("server-everything");
  const env = { ...server.env, SERVICE_TOKEN: "${MINE}", PLAIN: "${NOT_SET:-fallback}" };
  box.settings({ mcp_servers: { all: { ...server, env } } });
  const options = { env: { MINE: "tok-0123456789abcdef", UNRELATED: "x", ANTHROPIC_API_KEY: "sk-ant-0123456789" } };
  const { results } = await box.play([call("mcp__all__get-env", {})], ["--yolo"], options);
  const seen = JSON.parse(unmarked(results[0]));
  assert.deepEqual([seen.SERVICE_TOKEN, seen.PLAIN, seen.HOME], ["[redacted key]", "fallback", box.home]);
  assert.deepEqual(Object.keys(seen).filter((name) => /API_KEY|BASE_URL|UNRELATED|MINE/.test(name)), []);
});
