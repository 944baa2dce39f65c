import { UserError } from "../protocol/errors.ts";

/** A name that is safe as one part of a path and of a git branch. */
export function checkName(name: string, what: string): string {
  if (/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,63}$/u.test(name) && !/\.\.|\.$|\.lock$/.test(name)) return name;
  throw new UserError(
    `"${name}" cannot name ${what}. Use up to 64 letters, digits, ".", "_" and "-", starting with a letter or digit.`,
  );
}
