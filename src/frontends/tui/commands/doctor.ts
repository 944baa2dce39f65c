import { type Command, list } from "./command.ts";

const MARKS = { ok: "✓", warning: "!", error: "✗" };

export const doctor: Command = {
  name: "doctor",
  about: "Check the model, the sandbox and the rest",
  async run(app) {
    const { checkSetup } = await import("../../../session/doctor.ts");
    const { config: { home, workspace: cwd }, status: { launch: { settings: flags, trust } } } = app.session;
    const checks = await app.ui.during("Checking", () => checkSetup({ cwd, home, flags, trust, ping: true }));
    list(
      app,
      checks.map((
        { name, status, detail, remedy },
      ) => [`${MARKS[status]} ${name}`, remedy ? `${detail}\n${remedy}` : detail]),
    );
  },
};
