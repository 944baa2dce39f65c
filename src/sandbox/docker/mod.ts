import type { OpenBackend } from "../sandbox.ts";

export const open: OpenBackend = () => {
  throw new Error("The docker back end is not written yet.");
};
