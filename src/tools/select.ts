import { UserError } from "../protocol/errors.ts";
import type { Tool } from "./tool.ts";

/** A test for the tools that a list names, spelled as in rules: aliases, any letter case and `*` all work. */
export async function toolFilter(names: string[] | undefined, where: string): Promise<(tool: Tool) => boolean> {
  if (!names) return () => true;
  const { parseRule } = await import("../gate/rules.ts");
  const rules = names.map((name) => {
    try {
      return parseRule(name);
    } catch (error) {
      throw new UserError(`In ${where}: ${(error as Error).message.replace(/^The rule /, "")}`);
    }
  });
  const narrowed = rules.find((rule) => rule.pattern ?? rule.domain);
  if (narrowed) {
    throw new UserError(`In ${where}: "${narrowed.text}" has a pattern. Name tools here, and limit them with rules.`);
  }
  return (tool) => rules.some((rule) => rule.names(tool.spec.name));
}
