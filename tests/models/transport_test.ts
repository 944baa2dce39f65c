import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { requestedWait } from "../../src/core/providers/waits.ts";
import { scratch } from "../support/scratch.ts";
import { test, until } from "../support/test.ts";
import { KEY, render, vendorServer } from "./servers/mod.ts";
import { conversation, deadUrl, serve, task } from "./support.ts";

const envFor = (url, key = KEY) => ({ HUBBLE_BASE_URL: url, HUBBLE_API_KEY: key, HUBBLE_MODEL: "m" });
const page = (status) =>
  new Response("<!DOCTYPE html>\n<html><head><title>Oh no</title></head>\n<body>…</body></html>", { status });
const neverEnding = (text) =>
  new Response(new ReadableStream({ start: (out) => out.enqueue(new TextEncoder().encode(text)) }));

test("a wrong key, URL or model and a dead server each say which, in one line, with no retry and no key", async () => {
  using box = scratch();
  using server = vendorServer("chat");
  using site = serve(() => page(200));
  const cases = [
    [envFor(server.url, "wrong-0123456789"), /refused the API key/],
    [envFor(`${server.origin}/nowhere`), /Wrong URL.*\/nowhere /],
    [envFor(site.url), /Wrong URL.*a web page titled "Oh no"/],
    [envFor(server.url.replace("http", "https")), /Wrong URL.*Try http:/],
    [{ ...envFor(server.url), HUBBLE_MODEL: "other" }, /has no model "other"/],
    [envFor(deadUrl()), /Cannot connect.*Is the server running/],
  ];
  for (const [env, expected] of cases) {
    const { code, stderr } = await box.run(["-p", "Hi."], { env });
    assert.equal(code, 1);
    assert.match(stderr, expected);
    assert.doesNotMatch(stderr.trim(), /\n|again|0123456789/);
  }
});

test("a base URL works with or without /v1, and a server without Responses gets Chat Completions", async () => {
  using server = vendorServer("chat");
  using bare = serve(({ url }) =>
    url.endsWith("/gateway/chat/completions?v=1") ? new Response(render("chat", "done")) : page(404)
  );
  for (
    const where of [{ url: server.origin }, { url: server.url, format: "responses" }, {
      url: bare.url.replace("/v1", "/gateway/v1?v=1"),
    }]
  ) {
    assert.equal((await conversation(where).reply()).text, "done");
  }
});

test("an answer that is no model's is a wrong URL, and a redirect is not followed", async () => {
  using elsewhere = vendorServer("chat");
  const answers = [
    () => new Response("Ollama is running"),
    () => Response.json({ error: "Unexpected endpoint or method. (POST /x)" }),
    () => page(501),
    () => Response.redirect(`${elsewhere.url}/chat/completions`, 307),
  ];
  for (const answer of answers) {
    using server = serve(answer);
    await assert.rejects(conversation(server).reply(), /Wrong URL/);
  }
  assert.deepEqual(elsewhere.paths, []);
});

test("reads every way of asking for a wait", () => {
  const wait = (headers, body = "") => Math.round(requestedWait(429, new Headers(headers), body));
  assert.equal(wait({ "retry-after": "7" }), 7);
  assert.equal(wait({ "retry-after-ms": "3000", "retry-after": "9" }), 3);
  assert.equal(wait({}, '{"details": [{"retryDelay": "34s"}]}'), 34);
  const limits = { "x-ratelimit-reset-requests": "2h", "x-ratelimit-reset-tokens": "1m30.2s" };
  assert.equal(wait(limits), 90);
  assert.equal(wait({ ...limits, "x-ratelimit-remaining-requests": "0" }), 7200);
  const inAnHour = Date.now() + 3600_000;
  for (
    const headers of [{ "retry-after": new Date(inAnHour).toUTCString() }, { "x-ratelimit-reset": inAnHour }, {
      "x-ratelimit-reset": inAnHour / 1000,
    }]
  ) {
    assert.equal(Math.round(wait(headers) / 60), 60);
  }
  assert.equal(requestedWait(429, new Headers({ "retry-after": "soon" }), ""), undefined);
});

test("a wait is shown and can be cancelled, a long one stops and names the time, and no credit is not waited for", async () => {
  using server = vendorServer("chat", [
    () => server.error(429, "Slow down", { "retry-after": "60" }),
    () => server.error(429, "Slow down", { "retry-after": "7200" }),
    Response.json({ error: { message: "Quota.", code: "insufficient_quota" } }, { status: 429 }),
  ]);
  const chat = conversation(server), stop = new AbortController(), waiting = chat.reply(stop.signal);
  await until(() => /again in 60 s/.test(chat.notices()));
  stop.abort();
  await assert.rejects(waiting, { name: "AbortError" });
  await assert.rejects(chat.reply(), /wait of 2 h: try again at \d\d:\d\d/);
  await assert.rejects(chat.reply(), /out of credit/);
});

test("a slow first byte is not a failure to connect, and each timeout names its setting", async () => {
  const late = () => new Promise((done) => setTimeout(done, 2500, "late"));
  using server = vendorServer("chat", [late, () => neverEnding(render("chat", { text: "a", finish: "none" })), late]);
  const reply = (quirks) => conversation(server, { quirks: { retries: 0, ...quirks } }).reply();
  assert.equal((await reply({ connect_timeout: 2, idle_timeout: 1 })).text, "late");
  await assert.rejects(reply({ idle_timeout: 0.05 }), /sent nothing.*idle_timeout/);
  await assert.rejects(reply({ first_byte_timeout: 0.05 }), /sent nothing.*first_byte_timeout/);
});

test("a server that does not accept the connection is given up on", ["linux"], async () => {
  // Once the queue of a listener that accepts nothing is full, Linux ignores further attempts.
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0, tcpBacklog: 1 });
  using _first = await Deno.connect(listener.addr), _second = await Deno.connect(listener.addr);
  const chat = conversation({ url: `http://127.0.0.1:${listener.addr.port}/v1` }, { quirks: { connect_timeout: 0.2 } });
  await assert.rejects(chat.reply(), /Cannot connect.*no answer in 0.2 s/);
});

test("a whole reply is kept although the server holds the stream open", async () => {
  using server = vendorServer("chat", [
    neverEnding(render("chat", "one")),
    neverEnding(render("chat", "two").replace("data: [DONE]", "")),
  ]);
  assert.deepEqual([(await conversation(server).reply()).text, (await conversation(server).reply()).text], [
    "one",
    "two",
  ]);
});

/** Tunnels every CONNECT to one loopback port, and records what was asked for. */
function proxyTo(port) {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 }), asked = [];
  (async () => {
    for await (const client of listener) {
      const head = new Uint8Array(4096), upstream = await Deno.connect({ hostname: "127.0.0.1", port });
      await client.read(head);
      asked.push(new TextDecoder().decode(head).split(" ")[1]);
      await client.write(new TextEncoder().encode("HTTP/1.1 200 OK\r\n\r\n"));
      Promise.allSettled([client.readable.pipeTo(upstream.writable), upstream.readable.pipeTo(client.writable)]);
    }
  })();
  return { url: `http://127.0.0.1:${listener.addr.port}`, asked, [Symbol.dispose]: () => listener.close() };
}

test("extra certificate authorities and HTTPS_PROXY work", ["openssl"], async () => {
  using box = scratch();
  const make = (name, more) =>
    execFileSync(
      "openssl",
      `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key -out ${name}.pem -subj /CN=${name} ${more}`
        .split(" "),
      { cwd: box.work, stdio: "pipe" },
    );
  make("ca", "-days 2");
  make("localhost", "-CA ca.pem -CAkey ca.key -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE");
  using server = vendorServer("chat", [], { tls: { cert: box.read("localhost.pem"), key: box.read("localhost.key") } });
  const { host, port } = new URL(server.url), ca = box.path("ca.pem");
  using proxy = proxyTo(Number(port));
  const result = async (env) => (await task(box, [], { ...envFor(server.url), ...env })).json;
  assert.match((await result({})).error, /certificate.*not trusted.*SSL_CERT_FILE/);

  assert.equal((await result({ SSL_CERT_FILE: ca, HTTPS_PROXY: proxy.url })).result, "done");
  assert.deepEqual(proxy.asked, [host]);
  assert.equal((await result({ NODE_EXTRA_CA_CERTS: ca })).result, "done");
});
