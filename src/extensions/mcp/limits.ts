/** Seconds that one request may go without an answer or a progress report, unless the server's `timeout` says otherwise. */
export const REQUEST_SECONDS = 120;

/** Seconds from a session's start for which a turn waits for a server, and for one that has a `timeout` of its own. */
export const START_SECONDS = 10;
export const SLOW_START_SECONDS = 60;

export const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;
export const TOO_LARGE = "it sent a message over the limit of 32 MB";

/** The most tools, prompts or resources that are taken from one server. */
export const MAX_LISTED = 10_000;

/** Past either of these, tools are found on demand. OpenAI takes at most 128 tools in all. */
export const MAX_DIRECT_BYTES = 16_000;
export const MAX_DIRECT_TOOLS = 64;
