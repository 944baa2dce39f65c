import assert from "node:assert/strict";
import { call } from "../support/model_server.ts";
import { HUBBLE } from "../support/scratch.ts";
import { chat, quote, slowReply } from "../support/terminal.ts";
import { test, until } from "../support/test.ts";

const count = (text, part) => text.split(part).length - 1;
const isRestored = (term) =>
  / icanon .* echo /s.test(term.all()) && term.fact("cursor_flag") === "1" && term.fact("alternate_on") === "0";

test("a long reply reaches the scrollback once, through resizes", ["tmux"], async () => {
  const reply = slowReply();
  using t = await chat([reply.turn], { rows: 16 });
  t.enter("write a lot");
  t.type("a draft that is long enough to be wrapped in a narrow terminal");
  const sizes = { 10: [40, 16], 25: [120, 24], 40: [60, 12] }, wanted = [];
  for (let line = 1; line <= 60; line++) {
    wanted.push(`<${line}>`);
    reply.write({ 21: "\n```js\n", 41: "```\n\n" }[line] ?? "");
    reply.write(line <= 20 ? `- item <${line}>\n` : line <= 40 ? `code("<${line}>");\n` : `Text <${line}>\n\n`);
    if (!sizes[line]) continue;
    await t.sees(`<${line}>`);
    t.resize(...sizes[line]);
    await until(
      () => t.screen().includes(`\n${"─".repeat(sizes[line][0])}\n❯`) && t.screen().includes("context"),
      t.screen,
    );
  }
  reply.end();
  await t.sees("<60>");
  await t.loses("Esc stops");
  const all = t.all();
  assert.deepEqual(all.match(/<\d+>/g), wanted, all);
  for (const once of ["Hubble 0", "write a lot", "a draft", "default mode", "\n─"]) {
    assert.equal(count(all, once), 1, all);
  }
});

test("at 40 columns nothing is lost, and the cursor sits at the caret among wide characters", ["tmux"], async () => {
  const table = "| 名前 | Note |\n|--|--|\n| 東京 | a rather long note that has to be wrapped in its cell |";
  using t = await chat([`${"日本語のテキスト".repeat(6)}\n\n${table}`], { columns: 40 });
  await t.run("go", "its cell");
  assert.equal(count(t.all().replace(/\s/g, ""), "日本語のテキスト"), 6);
  assert.match(t.all(), /名前 {2}Note\n {2}──── {2}─+\n {2}東京 {2}a rather/);
  t.type("日本🙂e\u0301x");
  t.press("Left", "Left", "BSpace");
  await t.sees("❯ 日本e\u0301x");
  assert.equal(t.fact("cursor_x"), "6");
});

test("control sequences from a model, a file or a command are shown and never obeyed", ["tmux", "posix"], async () => {
  const attack = "\x1b]2;owned\x07\x1b[2J\x1b[?1049h";
  const script = [
    call("write_file", { path: `f${attack}`, content: attack }),
    `a${attack} &#27;[8m \`${attack}\`\n\`\`\`\n${attack}\n\`\`\`\nend`,
  ];
  using t = await chat(script, { args: ["--yolo"] });
  await t.run("go", "  end");
  await t.run("!printf 'x\\033]2;owned\\007y'", "✓ Run");
  await t.run("/diff", "(new)");
  assert.ok(count(t.all(), "\\x1b]2;owned\\x07\\x1b[2J") >= 6, t.all());
  assert.ok(!t.all().includes("\ufffd"), "a renderer let a control character reach the screen's last check");
  assert.notEqual(t.fact("pane_title"), "owned");
  assert.equal(t.fact("alternate_on"), "0");
});

test("colours come from the terminal's palette, and NO_COLOR turns them off", ["tmux"], async () => {
  const code = "```python\nreturn 'text'\n```";
  using t = await chat([code, code], { env: { NO_COLOR: "" } });
  await t.run("go", "return");
  assert.ok(t.all("-e").includes("\x1b[35mreturn"));
  using plain = await chat([code]);
  await plain.run("go", "return");
  assert.ok(!plain.all("-e").includes("\x1b"));
});

test("the terminal is restored after every way out", ["tmux", "posix"], async () => {
  using t = await chat([call("list_dir", {}), slowReply().turn]);
  t.enter("go");
  await t.sees("✓ List");
  t.press("C-o");
  await t.sees("Esc closes");
  Deno.kill(t.pid(), "SIGTERM");
  const ways = [[t, 143], [t.open(), 0], [t.open(), 129], [t.open(["-m", "scripted:missing.json"]), 2]];
  await ways[1][0].idle();
  ways[1][0].press("C-c", "C-c");
  await ways[2][0].idle();
  Deno.kill(ways[2][0].pid(), "SIGHUP");
  for (const [term, code] of ways) {
    await term.sees(`[exit ${code}]`);
    assert.ok(isRestored(term) && !term.all().includes("Ask Hubble"), term.all());
  }
  assert.match(ways[3][0].all(), /error: There is no script/);
});

test("Ctrl+Z suspends, and fg brings the draft back", ["tmux", "bash"], async () => {
  using t = await chat();
  const shell = t.open([], { command: "PS1=shell: bash --norc -i" });
  shell.enter(quote(HUBBLE));
  await shell.idle();
  shell.type("my draft");
  shell.press("C-z");
  await shell.sees("Stopped");
  shell.enter("fg");
  await shell.sees(/fg\n[^]*❯ my draft/);
  await shell.run(" goes on", "done");
  assert.equal(t.server.requests[0].messages.at(-1).content, "my draft goes on");
});

test("with TERM=dumb it works line by line, and writes no escape sequence", ["tmux", "posix"], async () => {
  using t = await chat([call("write_file", { path: "new.txt", content: "x" }), "**Written** it."]);
  const dumb = t.open([], { command: `TERM=dumb sh -c ${quote(`read _; exec ${quote(HUBBLE)}`)}` });
  dumb.tmux("pipe-pane", `cat >${quote(t.box.path("raw"))}`);
  dumb.press("Enter");
  await dumb.sees("Ask Hubble>");
  dumb.enter("write it");
  await dumb.answer("Press y, a, p, n>", "y");
  await dumb.sees("Written it.");
  dumb.enter("/mode");
  await dumb.sees("3. accept-edits");
  dumb.enter("3");
  await dumb.sees("The mode is accept-edits");
  dumb.enter("/exit");
  await until(() => t.box.read("raw").includes("[exit 0]"));
  assert.ok(!t.box.read("raw").includes("\x1b") && t.box.exists("new.txt"));
});
