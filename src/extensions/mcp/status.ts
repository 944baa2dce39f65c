export interface ServerStatus {
  name: string;
  state: "starting" | "ready" | "needs-login" | "failed";
  /** Known once the server has answered. */
  transport?: "stdio" | "http" | "sse";
  tools: number;
  prompts: number;
  resources: boolean;
  /** Why it is not ready. */
  cause?: string;
}

/** A row for each server: its name, its state, and what it offers or why it does not. */
export function statusRows(servers: ServerStatus[]): string[][] {
  const count = (n: number, noun: string) => `${n} ${noun}${n === 1 ? "" : "s"}`;
  return servers.map(({ name, state, transport, tools, prompts, resources, cause = "it has not answered yet" }) => {
    const offers = [transport, count(tools, "tool"), prompts && count(prompts, "prompt"), resources && "resources"];
    return [name, state.replace("-", " "), state === "ready" ? offers.filter(Boolean).join(", ") : cause];
  });
}
