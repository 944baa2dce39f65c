import { sumTokens, textTokens } from "../../../protocol/tokens.ts";
import type { Context, Message } from "../../../protocol/transcript.ts";
import { blue, cyan, dim, green, magenta, red, yellow } from "../terminal/style.ts";
import { roughly } from "../terminal/text.ts";
import { item } from "../terminal/width.ts";
import type { Command } from "./command.ts";

/** Each part has a pattern of its own, for terminals without colour. */
function partsOf({ system, tools, messages }: Context) {
  const of = (test: (message: Message) => unknown) => sumTokens(messages.filter(test));
  return [
    { name: "Prompt and memory", mark: blue("█"), tokens: textTokens(system) },
    { name: `${tools.length} tools`, mark: magenta("▓"), tokens: textTokens(JSON.stringify(tools)) },
    { name: "Your messages", mark: cyan("▒"), tokens: of((one) => one.role === "user" && !one.note) },
    { name: "Files and notes", mark: red("▚"), tokens: of((one) => one.role === "user" && one.note) },
    { name: "Replies", mark: green("▄"), tokens: of((one) => one.role === "assistant") },
    { name: "Tool results", mark: yellow("▀"), tokens: of((one) => one.role === "tool") },
  ].filter(({ tokens }) => tokens > 0);
}

export const context: Command = {
  name: "context",
  about: "Draw what fills the model's window",
  anytime: true,
  async run({ session, ui }) {
    const parts = partsOf(await session.context()), { contextWindow, contextTokens } = session.status;
    const estimate = parts.reduce((sum, { tokens }) => sum + tokens, 0), used = contextTokens || estimate;
    // The server counts only the whole, so each part is an estimated share of that.
    for (const part of parts) part.tokens = Math.round(part.tokens * used / estimate);
    const length = Math.min(ui.width - 4, 72),
      percent = (tokens: number) => `${Math.round(100 * tokens / contextWindow)}%`;
    const cells = parts.flatMap(({ mark, tokens }) =>
      Array(Math.max(1, Math.round(length * tokens / contextWindow))).fill(mark)
    );
    const free = { name: "Free", mark: dim("░"), tokens: Math.max(0, contextWindow - used) };
    ui.print([
      ...item("  ", `${roughly(used)} of ${roughly(contextWindow)} tokens (${percent(used)})`, ui.width),
      `  ${Array.from({ length }, (_, at) => cells[at] ?? free.mark).join("")}`,
      "",
      ...[...parts, free].map(({ name, mark, tokens }) =>
        `  ${mark} ${name.padEnd(18)}${roughly(tokens).padStart(6)}${dim(percent(tokens).padStart(5))}`
      ),
    ]);
  },
};
