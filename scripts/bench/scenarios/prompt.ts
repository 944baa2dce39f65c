// How soon the interactive prompt is on the screen of a real terminal.

import type { Scenario } from "../bench.ts";
import type { Desk } from "../desk.ts";
import { Model, playing } from "../model.ts";
import { Pane } from "../pane.ts";

async function promptMs(desk: Desk): Promise<number> {
  await using model = new Model(playing([]));
  await using pane = await Pane.open(desk, model);
  const ms = await pane.start();
  await pane.type("hello", /hello/);
  return ms;
}

export const prompt: Scenario = async function* (bench) {
  const drawn = await bench.race(5, promptMs);
  yield { measure: "Interactive prompt drawn", unit: "ms", ...drawn.compared(), target: { ratio: 0.5 } };
};
