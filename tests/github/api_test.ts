import assert from "node:assert/strict";
import * as v from "valibot";
import { githubApi, rateLimitWait } from "../../src/github/api.ts";
import { test } from "../support/test.ts";
import { githubServer, REPO, TOKEN } from "./support.ts";

const apiFor = ({ url }, token = TOKEN) => githubApi({ url, token, notify() {} });
const refusal = (status, message, headers) => Response.json({ message }, { status, headers });
const inSeconds = (seconds) => String(Math.ceil(Date.now() / 1000) + seconds);

test("each documented form of rate limit gives its wait", () => {
  const wait = (status, headers, text = "") => rateLimitWait({ status, headers: new Headers(headers), text });
  const hourly = (remaining) => ({ "x-ratelimit-remaining": remaining, "x-ratelimit-reset": inSeconds(600) });
  assert.equal(wait(403, { ...hourly("9"), "retry-after": "7" }), 7);
  assert.equal(Math.round(wait(403, hourly("0")) / 60), 10);
  assert.equal(wait(403, hourly("9"), "You have exceeded a secondary rate limit."), 60);
  assert.equal(wait(429, {}), 60);
  assert.equal(wait(403, hourly("9"), "Resource not accessible by integration"), undefined);
});

test("a short rate limit is waited out, a bounded number of times, and a long one is named", async () => {
  using brief = githubServer({}, (_, count) => count < 3 && refusal(429, "Slow down", { "retry-after": "0" }));
  await apiFor(brief).post(`${REPO}/issues/5/comments`, { body: "Hello" }, v.unknown());
  assert.equal(brief.posts.length, 1);

  using endless = githubServer({}, () => refusal(429, "Slow down", { "retry-after": "0" }));
  await assert.rejects(apiFor(endless).get("/x", v.unknown()), /429: Slow down/);
  assert.equal(endless.requests.length, 4);

  const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": inSeconds(1800) };
  using spent = githubServer({}, () => refusal(403, "API rate limit exceeded", headers));
  await assert.rejects(apiFor(spent).get("/x", v.unknown()), /lifts in 30 min/);
  assert.equal(spent.requests.length, 1);
});

test("after a server's error a read is tried again, and a write is not", async () => {
  using server = githubServer({}, (_, count) => count % 2 && new Response("<html>", { status: 502 }));
  assert.deepEqual(await apiFor(server).get(`${REPO}/pulls/5`, v.object({ number: v.number() })), { number: 5 });
  await assert.rejects(apiFor(server).post(`${REPO}/issues/5/comments`, { body: "Hello" }, v.unknown()), /502/);
  assert.equal(server.requests.length, 3);
});

test("a list is read from all its pages, but never from another host", async () => {
  const numbers = Array.from({ length: 205 }, (_, i) => i);
  using server = githubServer({ "/numbers": numbers });
  assert.deepEqual(await apiFor(server).list("/numbers", v.number()), numbers);
  assert.equal(server.requests.length, 3);

  using pointer = githubServer(
    {},
    () => Response.json([], { headers: { link: `<${server.url}/numbers>; rel="next"` } }),
  );
  await assert.rejects(apiFor(pointer).list("/numbers", v.number()), /another host/);
  assert.equal(server.requests.length, 3);
});

test("a refusal or a malformed answer names its cause", async () => {
  using server = githubServer();
  await assert.rejects(apiFor(server, "wrong").get("/x", v.unknown()), /401: Bad credentials\. Check GITHUB_TOKEN/);
  await assert.rejects(apiFor(server).get(`${REPO}/pulls/5`, v.object({ size: v.number() })), /"size" is missing/);
  const invalid = { message: "Validation Failed", errors: [{ message: "A pull request already exists." }] };
  using strict = githubServer({}, () => Response.json(invalid, { status: 422 }));
  await assert.rejects(apiFor(strict).post("/x", {}, v.unknown()), /422: Validation Failed: A pull request already/);
});
