import type { OpenBackend } from "../sandbox.ts";

export const open: OpenBackend = () => {
  throw new Error("The seatbelt back end is not written yet.");
};
