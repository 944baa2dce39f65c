// Runs the scenarios and prints the report. `main.ts` starts it in namespaces of its own.

import { cpus, loadavg, release, totalmem } from "node:os";
import { hubble } from "./agent.ts";
import { Bench } from "./bench.ts";
import { installedPeers, PEER_NAMES } from "./peers.ts";
import { endLeftovers } from "./processes.ts";
import { judged, type Row, TABLE_HEAD, tableRow } from "./report.ts";
import { SCENARIOS } from "./scenarios/mod.ts";

export interface Plan {
  scenarios: string[];
  quick: boolean;
  bin: string;
  peers?: string;
  json?: string;
  /** A scratch folder. */
  root: string;
}

const plan: Plan = JSON.parse(Deno.args[0]!);
const bench = new Bench(plan.root, plan.quick, hubble(plan.bin), plan.peers ? installedPeers(plan.peers) : []);
const hardware =
  `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GB, Linux ${release()}, ` +
  `Deno ${Deno.version.deno}; load ${loadavg()[0]!.toFixed(1)} at the start`;
const versions = bench.agents.map((agent) => `${agent.name} ${bench.desk(agent).version()}`);
const skipped = PEER_NAMES.filter((name) => !bench.peers.some((peer) => peer.name === name));
const rows: Row[] = [], broken: string[] = [], seconds: Record<string, number> = {};

console.log(TABLE_HEAD);
for (const name of plan.scenarios) {
  const began = performance.now();
  try {
    for await (const row of SCENARIOS[name]!(bench)) {
      rows.push(row);
      console.log(tableRow(row));
    }
    seconds[name] = Math.round((performance.now() - began) / 1000);
  } catch (error) {
    broken.push(name);
    endLeftovers();
    console.error(`${name}: ${error instanceof Error ? error.message : error}`);
  }
}

const notes = [
  `${hardware}. ${versions.join(", ")}.`,
  plan.quick && "A quick run: one round at a tenth of the size.",
  skipped.length && `Not installed, so skipped: ${skipped.join(", ")}.`,
  broken.length && `Broken, so incomplete: ${broken.join(", ")}.`,
];
for (const note of notes) if (note) console.log(`\n${note}`);
if (plan.json) {
  const report = { hardware, versions, quick: plan.quick, skipped, broken, seconds, rows: rows.map(judged) };
  Deno.writeTextFileSync(plan.json, `${JSON.stringify(report, null, 2)}\n`);
}
Deno.exit(broken.length ? 1 : 0);
