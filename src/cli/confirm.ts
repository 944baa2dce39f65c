/** Asks at a terminal. Elsewhere nobody can be asked, and the command that the user typed is their answer. */
export function confirmed(question: string): boolean {
  return !Deno.stdin.isTerminal() || !Deno.stdout.isTerminal() || confirm(question);
}
