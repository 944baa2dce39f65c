// What the session has spent, and what is left to do.

import { formatCost } from "../../../session/meter.ts";
import { todoLines } from "../output/calls.ts";
import { type Command, list } from "./command.ts";

export const cost: Command = {
  name: "cost",
  about: "Show the session's tokens and cost",
  anytime: true,
  run(app) {
    const { cost, modelCalls, promptTokens, cachedTokens, completionTokens } = app.session.status.totals;
    const count = (number: number) => number.toLocaleString("en");
    list(app, [
      ["Cost", cost === null ? "unknown: set model_prices for this model" : formatCost(cost)],
      ["Model calls", count(modelCalls)],
      ["Input tokens", `${count(promptTokens)}, of which ${count(cachedTokens)} cached`],
      ["Output tokens", count(completionTokens)],
    ]);
  },
};

export const todos: Command = {
  name: "todos",
  about: "Show the to-do list",
  anytime: true,
  run({ session: { status }, ui }) {
    if (status.todos.length) ui.print(todoLines(status.todos, ui.width));
    else ui.say("The to-do list is empty.");
  },
};
