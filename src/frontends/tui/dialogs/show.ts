import type { Ui, View } from "../ui.ts";

export type Done<T> = (value: T | null) => void;

export const isCancel = (name: string) => name === "escape" || name === "ctrl+c";

/** Puts a view in the input line's place until it is done. Null means that it was cancelled or taken down. */
export function show<T>(ui: Ui, make: (done: Done<T>) => View, signal?: AbortSignal): Promise<T | null> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve(null);
    const takeDown = () => done(null);
    const done: Done<T> = (value) => {
      signal?.removeEventListener("abort", takeDown);
      if (ui.views.includes(view)) ui.views.splice(ui.views.indexOf(view), 1);
      ui.refresh();
      resolve(value);
    };
    const view = make(done);
    signal?.addEventListener("abort", takeDown);
    ui.views.push(view);
    ui.draw();
  });
}
