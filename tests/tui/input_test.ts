import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { chat, quote } from "../support/terminal.ts";
import { test, until } from "../support/test.ts";

const PNG = Uint8Array.fromBase64(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
);
const last = (t) => t.server.requests.at(-1).messages.at(-1).content;
const sent = (t) => JSON.stringify(t.server.requests.at(-1).messages);

function program(box, name, script) {
  box.write(`../bin/${name}`, `#!/bin/sh\n${script}\n`);
  chmodSync(box.path(`../bin/${name}`), 0o755);
  box.env.PATH = `${box.path("../bin")}:${box.env.PATH}`;
}

test("keys typed before Hubble has started are not lost", ["tmux"], async () => {
  using t = await chat(["Heard."]);
  const early = t.open();
  early.enter("typed at once");
  await early.sees("Heard.");
  assert.equal(last(t), "typed at once");
});

test("a message has several lines, and comes back from the history of another run", ["tmux"], async () => {
  using t = await chat(["One.", "Two."]);
  t.type("first\\");
  t.press("Enter");
  t.type("second");
  t.press("C-j");
  t.type("third wrong");
  t.press("C-w", "Up", "C-a");
  await t.run("> ", "One.");
  assert.equal(last(t), "first\n> second\nthird");
  await t.run(`my key is ${t.server.env.HUBBLE_API_KEY}`, "Two.");
  await t.run("/config set TAVILY_API_KEY tvly-0123456789abcdefgh", "Reloaded");
  assert.doesNotMatch(t.box.read(`${t.box.state}/history`), /0123456789abcdef/);
  assert.doesNotMatch(t.all(), /tvly-0/);

  const again = t.open();
  await again.idle();
  again.press("Up");
  await again.sees("❯ my key is [redacted key]");
  again.press("C-r");
  await again.sees("History");
  again.enter("secnd");
  await again.sees("❯ first\n  > second\n  third");
});

test("a large paste is collapsed, never obeyed, and expanded on every way out", ["tmux", "posix"], async () => {
  const text = `!touch ran @missing\n${"a line\n".repeat(200)}end`;
  const prepare = (box) => program(box, "ed1", 'cp "$1" seen; read line; echo " $line" >>"$1"');
  using t = await chat(["One.", "Two."], { prepare, env: { EDITOR: "ed1" } });
  t.paste(text);
  await t.sees("❯ [Pasted #1, 202 lines]");
  await t.run("", "One.");
  assert.equal(last(t), text);
  assert.equal(JSON.parse(t.box.read(`${t.box.state}/history`)), text);

  t.type("see ");
  t.paste(text);
  t.press("C-g");
  await until(() => t.box.exists("seen"));
  t.enter("edited");
  await t.sees("end edited");
  assert.equal(t.box.read("seen"), `see ${text}`);
});

test("a 5 MB paste, an unknown command, a missing path and a secret each keep the draft", ["tmux"], async () => {
  using t = await chat(["Sent."], { files: { ".env": "PASSWORD=hunter2\n", ".env.example": "" } });
  t.type("keep me");
  t.paste("0123456789\n".repeat(500_000));
  await t.sees(/❯ keep me\n {2}That paste is over the limit of 1 MB/);
  const cases = {
    "/compakt x": 'Unknown command /compakt. Did you mean "/compact"',
    "read @.env": "secret file",
    "read @nope.txt": "Cannot attach nope.txt",
  };
  for (const [draft, response] of Object.entries(cases)) {
    t.press("C-c");
    t.enter(draft);
    await t.sees(response);
    assert.ok(t.screen().includes(`─\n❯ ${draft}\n`), t.screen());
  }
  assert.equal(t.server.requests.length, 0);
  await t.run("", "Sent.");
  assert.equal(last(t), "read @nope.txt");
});

test("paths and commands complete, and attachments reach the model", ["tmux", "linux"], async () => {
  const files = { "src/deep/parser.ts": "the parser", "my notes.md": "the notes", "shot.png": PNG, "id_rsa": "key" };
  const prepare = (box) => program(box, "xclip", "cat shot.png");
  using t = await chat(["One.", "Two."], { files, prepare });
  t.type("@");
  await t.sees("shot.png");
  assert.ok(!t.screen().includes("id_rsa"));
  t.type("dprs");
  await t.sees("@dprs\n› src/deep/parser.ts");
  t.press("Tab");
  t.type("and @notes");
  await t.sees("› my notes.md");
  t.press("Enter");
  await t.run("and @src, `@not/this`.", "One.");
  assert.match(sent(t), /the parser.*the notes.*attached src\b.*deep/s);

  t.press("M-v");
  await t.sees("❯ [Image #1]");
  await t.run("or @shot.png?", "Two.");
  assert.equal(sent(t).match(/data:image\/png/g).length, 2);

  t.type("/perm");
  await t.sees("› /permissions");
  await t.run("", "Secret files");
});

test("!command runs and #note is kept, and the model hears of both", ["tmux", "posix"], async () => {
  using t = await chat(["Noted."], { files: { "AGENTS.md": "Be brief.\r\n" } });
  await t.run("!echo $((6 * 7))", "│ 42");
  await t.run("#use tabs", "Added to AGENTS.md");
  assert.equal(t.box.read("AGENTS.md"), "Be brief.\r\n- use tabs\r\n");
  await t.run("#12 is broken", "Noted.");
  assert.match(sent(t), /42.*use tabs.*#12 is broken/s);
});

test("an image from outside the workspace can be dragged in, but no other file", ["tmux"], async () => {
  using t = await chat(["One.", "Two.", "Three.", "Four."]);
  const shot = `${t.box.home}/Screen Shot's 9.41\u202fAM.png`;
  t.box.write(shot, PNG);
  const drags = {
    "One.": `${shot.replace(/[ ']/g, "\\$&")} `,
    "Two.": quote(shot),
    "Three.": `file://${encodeURI(shot)}`,
  };
  for (const [answer, drag] of Object.entries(drags)) {
    t.paste(drag);
    await t.run("what is this?", answer);
  }
  assert.equal(sent(t).match(/data:image\/png/g).length, 3);

  t.box.write(`${t.box.home}/notes.png`, "PRIVATE");
  t.box.write(`${t.box.home}/notes.txt`, "PRIVATE");
  for (const [name, reason] of [["notes.png", /is\s+not\s+a\s+PNG/], ["notes.txt", /outside\s+the\s+workspace/]]) {
    t.enter(`@~/${name} `);
    await t.sees(reason);
    t.press("C-c");
  }
  assert.equal(t.server.requests.length, 3);
});
