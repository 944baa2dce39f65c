import assert from "node:assert/strict";
import { parseRequest } from "../../src/sandbox/egress/proxy.ts";
import { shell } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";
import { listener, YOLO } from "./world.ts";

const PROXIED = "curl -sS --max-time 20 --noproxy ''";

test("a named port is reached by request, tunnel and raw socket, and no other is", ["sandbox", "curl"], async () => {
  using s = scratch({ "body": "x".repeat(300_000) });
  using allowed = listener();
  using other = listener();
  const url = `http://127.0.0.1:${allowed.port}`;
  const { results } = await s.play([
    shell(`${PROXIED} -H 'Host: elsewhere.invalid' -H 'Proxy-Authorization: x' --data-binary @body ${url}/post`),
    shell(`${PROXIED} --proxytunnel ${url}/tunnel`),
    shell(`curl -sS --noproxy '*' ${url}/raw`),
    shell(`${PROXIED} ${url}/first http://127.0.0.1:${other.port}/second`),
  ], [...YOLO, "--allow-domain", `127.0.0.1:${allowed.port}`]);
  assert.deepEqual(results.slice(0, 3), Array(3).fill("served by the host"));
  assert.deepEqual([allowed.seen.map(({ path }) => path), other.seen], [["/post", "/tunnel", "/raw", "/first"], []]);
  const { headers, body } = allowed.seen[0];
  assert.deepEqual([headers.get("host"), headers.has("proxy-authorization"), body.length], [
    url.slice(7),
    false,
    300_000,
  ]);
  assert.match(
    results[3],
    new RegExp(`\\[The sandbox blocked a connection to 127.0.0.1:${other.port}.*--allow-domain`),
  );
});

test("a new host asks; an allowed one goes by way of the user's own proxy", ["sandbox", "curl"], async () => {
  using s = scratch();
  using upstream = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const asked = [];
  (async () => {
    for await (const connection of upstream) {
      const buffer = new Uint8Array(4096),
        read = async () => new TextDecoder().decode(buffer.subarray(0, await connection.read(buffer)));
      asked.push((await read()).split("\r\n")[0]);
      await connection.write(new TextEncoder().encode("HTTP/1.1 200 OK\r\n\r\n"));
      await read();
      await connection.write(new TextEncoder().encode("HTTP/1.0 200 OK\r\n\r\nfrom upstream"));
      connection.close();
    }
  })().catch(() => {});
  // An address set aside for documentation, which only the stand-in for the proxy ever hears of.
  const env = {
    HTTP_PROXY: `http://127.0.0.1:${upstream.addr.port}`,
    NO_PROXY: "127.0.0.1",
    HUBBLE_ALLOWED_DOMAINS: "192.0.2.1",
  };
  const turns = [shell(`${PROXIED} http://192.0.2.1/`), shell(`${PROXIED} http://new.invalid/`)];
  const { results, json } = await s.play(turns, ["--allow", "shell(curl*)"], { env });
  assert.deepEqual([results[0], asked], ["from upstream", ["CONNECT 192.0.2.1:80 HTTP/1.1"]]);
  assert.match(results[1], /\[The sandbox blocked a connection to new.invalid:80/);
  assert.equal(json.permission_denials.length, 1);
});

test("sandbox_network true shares the host's network", ["sandbox", "curl"], async () => {
  using s = scratch();
  using server = listener();
  s.settings({ sandbox_network: true });
  const { results } = await s.play([shell(`curl -sS 127.0.0.1:${server.port}`)], YOLO);
  assert.deepEqual(results, ["served by the host"]);
});

test("the proxy reads a request's host one way only", () => {
  const target = (line) => {
    const request = parseRequest([`${line} HTTP/1.1`]);
    return request && `${request.host} ${request.port}`;
  };
  assert.equal(target("CONNECT Example.INVALID.:443"), "example.invalid 443");
  assert.equal(target("CONNECT example.invalid:80"), "example.invalid 80");
  assert.equal(target("CONNECT [0:0::1]:22"), "::1 22");
  assert.equal(target("GET http://good.invalid@bad.invalid/"), "bad.invalid 80");
  assert.equal(target("GET http://0x7f.1:8080/"), "127.0.0.1 8080");
  for (
    const line of [
      "CONNECT a.invalid",
      "CONNECT a@b.invalid:1",
      "CONNECT a.invalid:0",
      "CONNECT a.invalid:99999",
      "GET /",
      "GET ftp://a.invalid/",
    ]
  ) {
    assert.equal(target(line), null, line);
  }
});
