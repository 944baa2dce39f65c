/** Something that the user can put right. `cli/` prints it once: what failed, the value and the remedy. */
export class UserError extends Error {
  constructor(message: string, readonly exitCode = 2) {
    super(message);
  }
}

/** The text of anything thrown. Whatever a tool throws reaches the model this way. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
