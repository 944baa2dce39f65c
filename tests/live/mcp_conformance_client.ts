// The "client" that the conformance suite runs: a user of the built executable, who logs in whenever Hubble says to.

import { join } from "node:path";
import { call } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";

const MAX_LOGINS = 3;
const scenario = Deno.env.get("MCP_CONFORMANCE_SCENARIO");
const { client_id, client_secret, private_key_pem } = JSON.parse(Deno.env.get("MCP_CONFORMANCE_CONTEXT") ?? "{}");

const oauth = {
  // Only ever sent as a name: nothing fetches it.
  client_id: scenario === "auth/basic-cimd" ? "https://conformance-test.local/client-metadata.json" : client_id,
  client_secret,
  private_key: private_key_pem,
  grant: scenario.startsWith("auth/client-credentials") ? "client_credentials" : undefined,
};

using box = scratch();
box.settings({ mcp_servers: { s: { url: Deno.args.at(-1), oauth } } });
const browser = join(box.root, "browser");
Deno.writeTextFileSync(browser, `#!/bin/sh\nexec "${Deno.execPath()}" eval 'await fetch(Deno.args[0])' "$1"\n`, {
  mode: 0o755,
});

const callFirstTool = ({ tools }) => {
  const name = tools.map((tool) => tool.function.name).find((name) => name.startsWith("mcp__"));
  return name ? call(name, name.endsWith("add_numbers") ? { a: 2, b: 3 } : {}) : "There is no tool.";
};

for (let logins = 0;; logins++) {
  const { stderr } = await box.play([callFirstTool], ["--yolo"]);
  console.error(stderr);
  if (!stderr.includes("hubble mcp login") || logins === MAX_LOGINS) break;
  const login = await box.run(["mcp", "login", "s"], { env: { BROWSER: browser } });
  console.error(login.stderr);
  if (login.code !== 0) break;
}
