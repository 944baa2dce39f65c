// How soon the interactive prompt is on the screen of a real terminal.

import type { Scenario } from "../bench.ts";
import type { Desk } from "../desk.ts";
import { Model, playing } from "../model.ts";
import { Pane } from "../pane.ts";

async function promptMs(desk: Desk) {
  await using model = new Model(playing([]));
  await using pane = await Pane.open(desk, model);
  const drawn = await pane.start();
  return { drawn, echoed: drawn + await pane.type("zq", /zq/) };
}

export const prompt: Scenario = async function* (bench) {
  const runs = await bench.race(5, promptMs), half = { unit: "ms", target: { ratio: 0.5 } } as const;
  yield { measure: "Interactive prompt drawn", ...runs.compared(({ drawn }) => drawn), ...half };
  yield { measure: "Interactive prompt drawn and a key echoed", ...runs.compared(({ echoed }) => echoed), ...half };
};
