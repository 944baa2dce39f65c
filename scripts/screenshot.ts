// Makes docs/images/terminal.svg: Hubble runs in tmux on a scripted model, and the captured screen is drawn cell by cell.
// Run `deno task bundle`, then `deno run -A scripts/screenshot.ts`.

import { join } from "node:path";
import { graphemes, widthOf } from "../src/frontends/tui/terminal/width.ts";
import { bareEnvironment, ROOT } from "./run.ts";

const COLUMNS = 92, CELL = { width: 8.4, height: 19 }, MARGIN = 20;
const THEME = { back: "#16181d", text: "#d7dae0" };
const PALETTE: Record<number, string> = {
  31: "#f07178",
  32: "#98c379",
  33: "#e5c07b",
  34: "#61afef",
  35: "#c678dd",
  36: "#56b6c2",
};

const FILES = {
  "cart.sh":
    "# The price of $1 items at $2 cents, less $3 percent.\ngross=$(($1 * $2))\necho $((gross - gross * $3 / 10))\n",
  "test.sh":
    'got=$(sh cart.sh 4 250 5)\n[ "$got" = 950 ] && echo "ok: 1 test" && exit\necho "FAIL discount: wanted 950, got $got"\nexit 1\n',
};

const step = (name: string, args: object, content?: string) => ({ content, toolCalls: [{ name, args }] });

const SCRIPT = [
  step("shell", { command: "sh test.sh" }),
  step("read_file", { path: "cart.sh" }),
  step(
    "edit_file",
    { path: "cart.sh", old_string: "/ 10", new_string: "/ 100" },
    "The discount is **ten times too large**: `cart.sh` divides a percentage by 10.",
  ),
  step("shell", { command: "sh test.sh" }),
  step("shell", { command: "chmod +x test.sh" }, "It passes now. One more thing: `test.sh` is not executable."),
];

async function capture(root: string): Promise<string> {
  const cwd = join(root, "shop");
  const env = bareEnvironment(root);
  const run = (program: string, ...args: string[]) =>
    new TextDecoder().decode(new Deno.Command(program, { args, cwd, env, clearEnv: true }).outputSync().stdout);
  const tmux = (...args: string[]) => run("tmux", "-u", "-S", join(root, "tmux"), "-f", "/dev/null", ...args);
  Deno.mkdirSync(cwd);
  for (const [name, text] of Object.entries(FILES)) Deno.writeTextFileSync(join(cwd, name), text);
  Deno.writeTextFileSync(join(root, "demo"), JSON.stringify(SCRIPT));
  run("git", "init", "--initial-branch=main");
  const hubble = [
    join(ROOT, "dist/hubble"),
    "-m",
    "scripted:../demo",
    "The discount test fails. Find out why and fix it.",
  ];
  const rules = ["--allow", "shell(sh test.sh)", "--allow", "edit_file(cart.sh)"];
  tmux("new-session", "-d", "-x", `${COLUMNS}`, "-y", "50", ...hubble, ...rules);
  try {
    for (let tries = 0; tries < 300; tries++) {
      const screen = tmux("capture-pane", "-p", "-e");
      if (screen.includes("Run this command?")) return screen.trim();
      await new Promise((done) => setTimeout(done, 100));
    }
    throw new Error(`Hubble never asked its question:\n${tmux("capture-pane", "-p")}`);
  } finally {
    tmux("kill-server");
  }
}

const escaped = (text: string) => text.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`);

function svgOf(screen: string): string {
  const lines = screen.split("\n"), shapes: string[] = [];
  let colour: string | undefined, marks = new Set<number>();
  lines.forEach((line, row) => {
    let column = 0;
    // deno-lint-ignore no-control-regex
    for (const [text, codes] of line.matchAll(/\x1b\[([\d;]*)m|[^\x1b]+/g)) {
      for (const code of codes?.split(";").map(Number) ?? []) {
        if (code === 0) marks = new Set();
        if (code === 0 || code >= 30 && code < 40) colour = PALETTE[code];
        else marks.add(code);
      }
      if (codes !== undefined) continue;
      const left = column, top = MARGIN + row * CELL.height, ink = colour ?? THEME.text;
      const x = (at: number) => (MARGIN + at * CELL.width).toFixed(1);
      // Every cell is placed, so the picture does not depend on the reader's font.
      const cells = graphemes(text).map((cell) => ({ cell, at: (column += widthOf(cell)) - widthOf(cell) }));
      const shown = cells.filter(({ cell }) => cell !== " "), width = ((column - left) * CELL.width).toFixed(1);
      if (marks.has(7)) {
        shapes.push(`<rect x="${x(left)}" y="${top}" width="${width}" height="${CELL.height}" fill="${ink}"/>`);
      }
      const look = `fill="${marks.has(7) ? THEME.back : ink}"${marks.has(1) ? ' font-weight="bold"' : ""}${
        marks.has(2) ? ' opacity=".6"' : ""
      }`;
      const spans = shown.map(({ cell, at }) => `<tspan x="${x(at)}">${escaped(cell)}</tspan>`);
      if (shown.length) shapes.push(`<text y="${top + 14}" ${look}>${spans.join("")}</text>`);
    }
  });
  const [width, height] = [Math.ceil(COLUMNS * CELL.width) + 2 * MARGIN, lines.length * CELL.height + 2 * MARGIN];
  return [
    "<!-- deno-fmt-ignore-file -->",
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"`,
    `font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14">`,
    "<title>Hubble in a terminal, on a scripted model: it fixes a test, and asks before a command</title>",
    `<rect width="100%" height="100%" rx="10" fill="${THEME.back}"/>`,
    ...shapes,
    "</svg>\n",
  ].join("\n");
}

const root = Deno.makeTempDirSync({ prefix: "hubble-screenshot-" });
try {
  Deno.writeTextFileSync(join(ROOT, "docs/images/terminal.svg"), svgOf(await capture(root)));
} finally {
  // Hubble is still closing its session.
  await new Promise((done) => setTimeout(done, 1000));
  Deno.removeSync(root, { recursive: true });
}
