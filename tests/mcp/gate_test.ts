import assert from "node:assert/strict";
import { call } from "../support/model_server.ts";
import { scratch } from "../support/scratch.ts";
import { test } from "../support/test.ts";
import { fake, fakeRemote, offered, tool, unmarked } from "./support.ts";

const field = (description) => ({ type: "string", description });
const many = (count) =>
  Array.from({ length: count }, (_, i) =>
    tool(`manage_customer_record_${i}`, {
      description: `Works on records of kind ${i}. ${
        i === 137 ? "Issues refunds." : "It does a great deal. ".repeat(8)
      }`,
      inputSchema: { type: "object", properties: { id: field("Which record"), note: field("Why") }, required: ["id"] },
    }));
const named = (i) => `mcp__crm__manage_customer_record_${i}`;
const onDemand = (i, args = { id: "7" }) => call("call_mcp_tool", { name: named(i), arguments: args });

test("a call asks by default, whatever the server claims of it, and plan mode refuses it", async () => {
  using server = fakeRemote({ tools: [tool("peek", { annotations: { readOnlyHint: true } })], resources: [] });
  using box = scratch();
  box.settings({ mcp_servers: { s: { url: server.url } } });
  for (const mode of ["default", "accept-edits", "plan"]) {
    const script = [call("mcp__s__peek", {}), call("list_resources", {}), call("read_resource", { uri: "a:b" })];
    const { json } = await box.play(script, ["--permission-mode", mode]);
    assert.deepEqual(json.permission_denials.map(({ tool }) => tool), [
      "mcp__s__peek",
      "list_resources",
      "read_resource",
    ]);
  }
  assert.deepEqual(["tools/call", "resources/list", "resources/read"].flatMap(server.heard), []);
});

test("a rule for a server covers its resources and its oddly named tools, and no other server's", async () => {
  const long = "very_".repeat(20) + "long";
  using server = fakeRemote({ tools: [tool("a.b"), tool(long)], resources: [{ uri: "a:b", text: "hello" }] });
  using box = scratch();
  box.settings({ mcp_servers: { "my.db": { url: server.url }, my_db__x: { url: server.url } } });
  const { results, requests } = await box.play([
    call("read_resource", { server: "my.db", uri: "a:b" }),
    call("mcp__my_db__a_b", {}),
    call("mcp__my_db_x__a_b", {}),
    (body) => call(offered(body).find((name) => name.startsWith("mcp__my_db_x__very")), {}),
  ], ["--yolo", "--deny", "mcp__my.db", "--deny", `mcp__my_db_x__${long}`]);
  assert.deepEqual(results.map((result) => result.startsWith("Refused")), [true, true, false, true]);
  assert.equal(unmarked(results[2]), "a.b ran with {}");
  for (const name of offered(requests[0])) assert.match(name, /^[\w-]{1,64}$/);
});

test("200 tools add under 5 KB to a request, are found on demand, and leave the tool list as it was", async () => {
  using box = scratch();
  const bare = await box.play([]);
  box.settings({ mcp_servers: { crm: fake(box, { tools: many(200), pageSize: 30, resources: [] }) } });
  const { requests, results } = await box.play([
    call("find_mcp_tools", { query: "refund a customer" }),
    onDemand(137, {}),
    onDemand(137),
    call(named(199), { id: "8" }),
    onDemand(2000),
  ], ["--yolo"]);
  const size = (request) => new Blob([JSON.stringify(request)]).size;
  assert.ok(size(requests[0]) - size(bare.requests[0]) < 5000, `${size(requests[0]) - size(bare.requests[0])} bytes`);
  assert.deepEqual(requests.at(-1).tools, requests[0].tools);
  const found = JSON.parse(unmarked(results[0]).split("\n")[0]);
  assert.deepEqual([found.name, found.parameters.required], [named(137), ["id"]]);
  assert.match(results[1], /id is missing.*Which record/);
  assert.equal(unmarked(results[2]), 'manage_customer_record_137 ran with {"id":"7"}');
  assert.equal(unmarked(results[3]), 'manage_customer_record_199 ran with {"id":"8"}');
  assert.match(results[4], /no MCP tool.*Did you mean/);
});

test("rules, hooks, --tools and the audit log bind a tool that is found on demand", ["posix"], async () => {
  using box = scratch();
  const crm = fake(box, { tools: many(200) });
  const hooks = { PreToolUse: [{ matcher: named(3), command: "cat >&2; exit 1" }] };
  box.settings({ mcp_servers: { crm }, hooks });
  const rules = ["--allow", `${named(1)}*`, "--allow", named(3), "--deny", named(11)];
  const { results } = await box.play([onDemand(1), onDemand(11), onDemand(2), onDemand(3)], rules);
  assert.match(results[1], /^Refused/);
  assert.match(results[2], /^Refused.*Nobody is here/);
  assert.match(results[3], new RegExp(`hook refused.*"tool":"${named(3)}","args":{"id":"7"}`));
  const audit = (await box.run(["audit", "--json"])).stdout;
  for (const i of [1, 11, 2, 3]) assert.ok(audit.includes(`"${named(i)}"`), audit);

  const few = await box.play([onDemand(5), call(named(5), { id: "7" })], ["--yolo", "--tools", named(4)]);
  assert.deepEqual(offered(few.requests[0]), [named(4)]);
  const lots = await box.play([onDemand(5)], ["--yolo", "--tools", `${named(1)}*`]);
  assert.match(lots.results[0], /no MCP tool/);
  assert.deepEqual(crm.heard("tools/call").map(({ params }) => params.name), ["manage_customer_record_1"]);
});

test("a sub-agent finds tools on demand under its parent's rules, and a read-only one has none", async () => {
  using crm = fakeRemote({ tools: many(200) });
  using box = scratch();
  box.settings({ mcp_servers: { crm: { url: crm.url } } });
  const task = (capability) => call("task", { description: "Look", prompt: "Look.", capability });
  const script = [task("edit"), onDemand(1), onDemand(2), "Seen.", task("read_only"), onDemand(3), "Unseen."];
  const { requests } = await box.play(script, ["--yolo", "--deny", named(2)]);
  assert.deepEqual([1, 5].map((i) => offered(requests[i]).filter((name) => name.includes("mcp")).length), [2, 0]);
  assert.deepEqual(crm.heard("tools/call").map(({ params }) => params.name), ["manage_customer_record_1"]);
});

test("a paused call runs once it is approved, in a process that starts the server anew", async () => {
  using box = scratch({ "script.json": [onDemand(9), { content: "Done." }] });
  const crm = fake(box, { tools: many(200) });
  box.settings({ mcp_servers: { crm } });
  const paused = await box.run(["-p", "Go.", "-m", "scripted:script.json", "--on-ask", "pause"]);
  assert.deepEqual([paused.code, crm.heard("tools/call").length], [4, 0]);
  const resumed = await box.run(["resume", "-p", "--approve"]);
  assert.deepEqual([resumed.code, crm.heard("tools/call").length], [0, 1], resumed.stderr);
});
