import * as v from "valibot";
import { connectionTo, parseWebUrl } from "../web/url.ts";
import { defineTool, type Tool } from "./tool.ts";

export function webSearchTool(apiKey: string): Tool {
  return defineTool({
    name: "web_search",
    description: "Search the web. Gives titles, URLs and excerpts.",
    args: v.object({ query: v.pipe(v.string(), v.trim(), v.nonEmpty(), v.maxLength(400)) }),
    summary: ({ query }) => query,
    parallel: true,
    plan({ query }, { signal }) {
      // Only the real environment can move the endpoint, never a project's `.env`.
      const base = Deno.env.get("TAVILY_BASE_URL") || "https://api.tavily.com";
      const endpoint = parseWebUrl(`${base.replace(/\/$/, "")}/search`);
      return {
        effects: [connectionTo(endpoint)],
        run: async () => ({ text: await (await import("../web/search.ts")).search(query, endpoint, apiKey, signal) }),
      };
    },
  });
}
