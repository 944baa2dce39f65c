// What passes between Hubble and the Actions runner.

import { printError } from "../../platform/stdio.ts";
import { UserError } from "../../protocol/errors.ts";

export function variable(name: string): string {
  const value = Deno.env.get(name)?.trim();
  if (value) return value;
  throw new UserError(`--github needs ${name}. Run it in a workflow such as the one from \`hubble install-github\`.`);
}

export function setOutputs(outputs: Record<string, string>): void {
  const file = Deno.env.get("GITHUB_OUTPUT");
  const lines = Object.entries(outputs).map(([name, value]) => {
    if (/[\r\n]/.test(value)) throw new UserError(`The ${name} ${JSON.stringify(value)} has a line break in it.`, 1);
    return `${name}=${value}\n`;
  });
  if (file) Deno.writeTextFileSync(file, lines.join(""), { append: true });
}

/** The runner obeys lines of the log such as `::error::…`. The model writes to the log, so this switches that off. */
export function pauseLogCommands(): Disposable | null {
  if (Deno.env.get("GITHUB_ACTIONS") !== "true") return null;
  const word = crypto.randomUUID();
  printError(`::stop-commands::${word}`);
  return { [Symbol.dispose]: () => printError(`::${word}::`) };
}
