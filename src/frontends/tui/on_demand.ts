export { COMMANDS } from "./commands/table.ts";
export { scanIfDue } from "./commands/models.ts";
export { saveNote } from "./commands/memory.ts";
export { pickSession } from "./dialogs/session_picker.ts";
export { firstRun } from "./dialogs/first_run.ts";
