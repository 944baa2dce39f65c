import type { Scenario } from "../bench.ts";
import { acp } from "./acp.ts";
import { checkpoints } from "./checkpoints.ts";
import { extensions } from "./extensions.ts";
import { floods } from "./floods.ts";
import { formats } from "./formats.ts";
import { large } from "./large.ts";
import { long } from "./long.ts";
import { prompt } from "./prompt.ts";
import { search } from "./search.ts";
import { sessions } from "./sessions.ts";
import { start } from "./start.ts";
import { steps } from "./steps.ts";
import { terminal } from "./terminal.ts";

export const SCENARIOS: Record<string, Scenario> = {
  start,
  prompt,
  terminal,
  steps,
  long,
  large,
  search,
  checkpoints,
  sessions,
  formats,
  floods,
  extensions,
  acp,
};
