// The terminal under load, and at rest.

import type { Scenario } from "../bench.ts";
import { terminalFigures } from "../terminal.ts";

export const terminal: Scenario = async function* ({ hubble }) {
  const { readyMs, echoMs, echoWorstMs, completionMs, idleCpuMs } = await terminalFigures(hubble.bin);
  const echo = "Key echo, 1,000 tokens a second into 2,000 messages", unit = "ms";
  yield { measure: "Interactive start to an open session", unit, hubble: readyMs };
  yield { measure: `${echo}, 95th percentile`, unit, hubble: echoMs, target: { limit: 16 } };
  yield { measure: `${echo}, slowest`, unit, hubble: echoWorstMs };
  yield { measure: "`@` completion, 50,000 files, slowest key", unit, hubble: completionMs, target: { limit: 50 } };
  // A thousandth of a core is what tools such as `top` round to nothing.
  yield { measure: "CPU time in 3 idle seconds", unit, hubble: idleCpuMs, target: { limit: 3 } };
};
