import { existingFolder, stateHome } from "../config/home.ts";
import { mergeLayers } from "../config/layers.ts";
import { loadConfig } from "../config/load.ts";
import { resolveModel } from "../models/resolve.ts";
import { UserError } from "../protocol/errors.ts";
import type { Notice } from "../protocol/events.ts";
import type { ModelTarget } from "../protocol/model.ts";
import type { Database } from "../store/database.ts";
import { lockSession } from "../store/lock.ts";
import { openScratchStore, openStore } from "../store/schema.ts";
import { copySession, findSession, type SessionRow } from "../store/sessions.ts";
import { CoreWorker } from "./core_worker.ts";
import { carryOver, type Launch } from "./launch.ts";
import { Meter, noTotals } from "./meter.ts";
import { policyFor } from "./policy.ts";
import { SessionRecord, storedState } from "./record.ts";
import { Secrets } from "./secrets.ts";
import type { Session } from "./session.ts";
import type { FrontEnd } from "./wiring.ts";

export interface SessionRequest {
  /** Defaults to a resumed session's own folder, and else the current one. */
  cwd?: string;
  launch: Launch;
  /** With no `id`, the folder's latest. `finish` says that no new prompt comes first. */
  resume?: { id?: string; fork?: boolean; finish?: boolean };
  /** Store nothing but the audit log. */
  ephemeral?: boolean;
  /** A state folder other than the user's. */
  home?: string;
  /** A model that is already resolved, as from another state folder's providers. */
  target?: ModelTarget;
  /** The state folder whose audit log is written, if it is not `home`. It needs `ephemeral`. */
  auditHome?: string;
  /** Package caches to share with other sessions, in place of the workspace's own. */
  cacheDir?: string;
}

export async function openSession(request: SessionRequest, frontEnd: FrontEnd): Promise<Session> {
  await using owned = new AsyncDisposableStack();
  const { resume, ephemeral, home = stateHome() } = request;
  const notice = (level: Notice["level"], message: string) => frontEnd.onEvent({ type: "notice", level, message });
  let db: Database | undefined;
  const store = () => db ??= owned.use(openStore(home));

  const here = existingFolder(request.cwd ?? ".", "The workspace");
  let earlier = resume && findSession(store(), here, resume.id);
  const continues = earlier && !resume?.fork && !ephemeral;
  const id = continues ? earlier!.id : crypto.randomUUID().replaceAll("-", "").slice(0, 12);
  if (continues) {
    owned.use(lockSession(home, id));
    // The process that held it may have gone on between the look-up and the lock.
    earlier = findSession(store(), here, id);
  }
  const state = storedState(earlier && store(), earlier?.id);
  const finishing = !!resume?.finish && earlier?.status !== "done";
  const launch = state.launch = mergeLayers(carryOver(state.launch, finishing), request.launch);
  if (request.launch.tools) launch.tools = request.launch.tools;
  if (request.launch.outputSchema) launch.outputSchema = request.launch.outputSchema;

  const cwd = request.cwd ?? earlier?.folder;
  const config = await loadConfig({ cwd, home, flags: launch.settings, trust: launch.trust });
  const { target, chosen } = request.target ? { target: request.target } : await resolveModel(config);
  const policy = { ...policyFor(config, launch, id), cacheDir: request.cacheDir };
  if (launch.worktree) {
    const { openWorktree } = await import("../git/worktrees.ts");
    policy.workspace = (await openWorktree(config.workspace, launch.worktree)).workspace;
  }
  // The core's thread takes longer to start than all that follows, so it goes first.
  const core = new CoreWorker(target, policy);
  owned.use(core);
  const [{ wire }, { Session }] = await Promise.all([import("./wiring.ts"), import("./session.ts")]);

  if (chosen) notice("info", chosen);
  for (const warning of config.warnings) notice("warning", warning);
  if (!config.trusted && config.trust.grants.length && !launch.trust) notice("warning", untrusted(config.trust.state));

  const secrets = new Secrets(config);
  const auditDb = request.auditHome ? owned.use(openStore(request.auditHome)) : store();
  const kept = ephemeral ? owned.use(openScratchStore()) : auditDb;
  if (earlier && !continues) copySession(store(), earlier, kept, id);
  const record = owned.use(new SessionRecord(kept, secrets, { id, home, folder: config.workspace }, state, earlier));
  if (earlier && !continues) record.mark(earlier.status === "paused" ? "interrupted" : earlier.status);
  const meter = new Meter(config, continues ? totalsOf(earlier!) : noTotals(), launch.maxCost);

  const wired = await wire({ config, policy, secrets, meter, record, auditDb, core }, frontEnd);
  owned.use(wired.agent);
  owned.use(wired.place);
  owned.defer(async () => await (await wired.mcp)?.[Symbol.asyncDispose]());
  await wired.services.admit(target);
  if (policy.sandbox.strict) {
    const { backend, problem = "" } = await wired.place.sandbox.status();
    if (backend === "none") throw new UserError(`This run needs a working sandbox (--strict-sandbox). ${problem}`);
  }
  return new Session(wired, owned.move(), earlier ? "resume" : "startup");
}

function totalsOf({ steps, promptTokens, completionTokens, cachedTokens, cost }: SessionRow) {
  return { ...noTotals(), modelCalls: steps, promptTokens, completionTokens, cachedTokens, cost };
}

function untrusted(state: string): string {
  const lead = state === "changed"
    ? "This project's settings have changed since you trusted it"
    : "This project is not trusted";
  return `${lead}, so only its deny and ask rules apply. Run \`hubble trust\` to review the rest, or pass --trust.`;
}
