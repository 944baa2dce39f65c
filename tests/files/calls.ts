import { call } from "../support/model_server.ts";

export const read = (path, more = {}) => call("read_file", { path, ...more });
export const write = (path, content) => call("write_file", { path, content });
export const edit = (path, old_string, new_string) => call("edit_file", { path, old_string, new_string });
export const grep = (pattern, more = {}) => call("grep", { pattern, ...more });
export const glob = (pattern, more = {}) => call("glob", { pattern, ...more });

/** One turn that makes all of these calls. */
export const together = (...turns) => ({ toolCalls: turns.flatMap(({ toolCalls }) => toolCalls) });

export const EDITING = ["--permission-mode", "accept-edits"];
