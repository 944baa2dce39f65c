// Builds Hubble unless `HUBBLE_BIN` names one, runs the tests, names what was skipped, and ends with the count.
// Other arguments go to `deno test`: `deno task test tests/gate --filter redirect`.

import { bundle } from "./bundle.ts";
import { deno } from "./run.ts";

const live = Deno.args.includes("--live");
const args = Deno.args.filter((arg) => arg !== "--live");
const chosen = args.some((arg) => arg.startsWith("tests"));
const scope = chosen ? [] : live ? ["tests/live"] : ["--ignore=tests/live", "tests"];

if (!Deno.env.get("HUBBLE_BIN")) await bundle();
const reportPath = await Deno.makeTempFile({ suffix: ".xml" });
const parallel = live ? [] : ["--parallel"];
const code = await deno(["test", "-A", "--no-check", ...parallel, `--junit-path=${reportPath}`, ...scope, ...args]);
const cases = (await Deno.readTextFile(reportPath)).split("<testcase ").slice(1);
await Deno.remove(reportPath);

const skipped = cases.filter((text) => text.includes("<skipped"));
const failures = cases.filter((text) => /<(failure|error)/.test(text)).length;
for (const text of skipped) console.log(`skipped: ${text.match(/name="([^"]*)"/)?.[1]}`);
// A test file that does not load fails the run without a case to show for it.
const failed = failures || (code === 0 ? 0 : 1);
const passed = cases.length - skipped.length - failures;
console.log(`${passed} passed, ${failed} failed${skipped.length ? `, ${skipped.length} skipped` : ""}`);
Deno.exit(code);
