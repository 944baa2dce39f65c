import { oneLine } from "../text/printable.ts";

/** A line for each name. Descriptions get shorter as the list grows, so that it stays near `chars` in every request. */
export function listing(items: { name: string; description: string }[], chars: number): string {
  const names = items.reduce((sum, { name }) => sum + name.length + 4, 0);
  const width = Math.min(400, Math.floor((chars - names) / items.length));
  return items.map(({ name, description }) => width < 12 ? name : `${name}: ${oneLine(description, width)}`).join("\n");
}
