import assert from "node:assert/strict";
import { call } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";

const REQUEST = "Read every chapter, and keep this exact request.";
const BOOK = Object.fromEntries(
  Array.from({ length: 12 }, (_, n) => [`${n}.txt`, `a line of chapter ${n}\n`.repeat(200)]),
);
const overflow = () =>
  Response.json({ error: { code: "context_length_exceeded", message: "too long" } }, { status: 400 });

/** A model that writes a file, reads the book, and counts tokens as a real server would. */
function reader(summary, intercept = () => null) {
  const script = [
    call("write_file", { path: "notes.md", content: "" }),
    ...Object.keys(BOOK).map((path) => call("read_file", { path })),
  ];
  return (body) => {
    if (!body.tools?.length) return summary();
    const usage = { prompt_tokens: Math.ceil(JSON.stringify(body).length / 4), completion_tokens: 10 };
    return intercept(script.length) ?? { ...script.shift() ?? { content: "The end." }, usage };
  };
}

const main = (requests) => requests.filter(({ tools }) => tools?.length);

for (
  const [how, summary, kept] of [
    ["with a summary", () => "SUMMARY OF CHAPTERS", /SUMMARY OF CHAPTERS/],
    ["without a model when the summary fails", () => new Response("no", { status: 400 }), /Called read_file/],
  ]
) {
  test(`near the window's end the context shrinks, ${how}`, async () => {
    using s = scratch(BOOK);
    s.settings({ context_window: 10_000 });
    const { code, requests, json } = await s.play(reader(summary), ["--yolo"], { prompt: REQUEST });
    assert.deepEqual([code, json.result], [0, "The end."]);
    for (const request of main(requests)) {
      assert.ok(JSON.stringify(request).length / 4 < 10_000);
      assert.ok(request.messages.some(({ content }) => content?.includes(REQUEST)));
    }
    const last = requests.at(-1).messages;
    assert.match(JSON.stringify(last), kept);
    assert.match(JSON.stringify(last), /Files changed: notes\.md/);
    assert.deepEqual(
      (await s.play([], ["-c"])).requests.at(-1).messages[1],
      last[1],
      "a resume starts from the summary",
    );
    assert.match((await s.run(["sessions", "export"])).stdout, /chapter 0/, "the full history is kept");
  });
}

test("an overflow error compacts once and retries once", async () => {
  using s = scratch(BOOK);
  let refusals = 1;
  const once = await s.play(reader(() => "Summary.", (left) => left === 3 && refusals-- > 0 ? overflow() : null), [
    "--yolo",
  ]);
  assert.equal(once.code, 0);
  const [refused, retried] = main(once.requests).slice(10).map((request) => JSON.stringify(request).length);
  assert.ok(retried < refused / 2);

  const always = await s.play(reader(() => "Summary.", (left) => left === 3 ? overflow() : null), ["--yolo"]);
  assert.deepEqual([always.code, main(always.requests).length], [1, 12]);
});

test("/compact takes a focus, and a PreCompact hook can put it off", ["posix"], async () => {
  using s = scratch(BOOK);
  await s.play(reader(), ["--yolo"]);
  s.settings({ hooks: { PreCompact: [{ command: "cat > seen.json; echo not now >&2; exit 1" }] } });
  const deferred = await s.play([], ["-c"], { prompt: "/compact the ending" });
  assert.equal(deferred.requests.length, 0);
  assert.match(s.read("seen.json"), /"trigger":"manual","focus":"the ending"/);

  s.settings({});
  const compacted = await s.play(["FOCUSED"], ["-c"], { prompt: "/compact the ending" });
  assert.match(compacted.requests[0].messages[1].content, /Focus on: the ending/);
  assert.equal(compacted.json.num_model_calls, 1);
  const next = JSON.stringify((await s.play([], ["-c"])).requests[0]);
  assert.ok(next.includes("FOCUSED") && !next.includes("chapter 0"));
});
