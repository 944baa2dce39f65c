import * as v from "valibot";
import { connectionTo, parseWebUrl } from "../web/url.ts";
import { defineTool } from "./tool.ts";

export const webFetchTool = defineTool({
  name: "web_fetch",
  description: "Fetch a URL as readable text. offset continues a long page.",
  args: v.object({ url: v.string(), offset: v.optional(v.pipe(v.number(), v.minValue(0))) }),
  summary: ({ url }) => url,
  parallel: true,
  plan(args, context) {
    const url = parseWebUrl(args.url);
    return {
      effects: [connectionTo(url)],
      run: async () => (await import("../web/fetch.ts")).fetchPage(url, Math.floor(args.offset ?? 0), context),
    };
  },
});
