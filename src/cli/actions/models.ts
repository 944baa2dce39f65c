import { loadConfig } from "../../config/load.ts";
import { listModels } from "../../models/listing.ts";
import { describeModels } from "../../models/describe.ts";
import { providerName } from "../../models/presets.ts";
import { resolveProvider } from "../../models/resolve.ts";
import { isScanDue, scanModels } from "../../models/scan.ts";
import { print, printError, printTable } from "../../platform/stdio.ts";
import { UserError } from "../../protocol/errors.ts";

type Flags = { provider?: string; json?: boolean; refresh?: boolean; cwd?: string };

export async function models(flags: Flags, action?: string): Promise<void> {
  if (action && action !== "refresh") {
    throw new UserError(`Unknown argument "${action}". Did you mean "refresh", or --provider ${action}?`);
  }
  const config = await loadConfig({ cwd: flags.cwd });
  const { provider } = await resolveProvider(config, flags.provider && providerName(flags.provider));
  const found = action || flags.refresh || isScanDue(config, provider)
    ? await scanModels(config, provider, {
      onProgress: (done, total, { id }) => printError(`[${done}/${total}] ${id}`),
    })
    : await listModels(config, provider);
  if (flags.json) {
    const rows = found.map(({ id, window = null, status = "unknown", ms = null, problem = null }) => (
      { provider: provider.name, id, context_window: window, status, latency_ms: ms, problem }
    ));
    print(JSON.stringify(rows));
  } else if (found.length) printTable(describeModels(provider.name, found));
  else print(`${provider.name} lists no models.`);
}
