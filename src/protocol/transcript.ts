// The transcript is the state of a conversation. Entries are only ever appended, and they are stored as JSON:
// changing a shape here needs a migration in `store/schema.ts`.

export interface Image {
  mediaType: string;
  base64: string;
}

export interface Usage {
  /** Every input token, the cached ones included. */
  promptTokens: number;
  completionTokens: number;
  cachedTokens: number;
  cacheWriteTokens: number;
}

export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON Schema of type `object`. */
  parameters: Record<string, unknown>;
}

export interface ToolCall {
  /** Hubble's own, unique in the session. Servers reuse and omit theirs. */
  id: string;
  /** The id to replay to the server. */
  wireId: string;
  name: string;
  /** The JSON text as the model wrote it, which may be malformed. */
  args: string;
  /** The token limit ended the reply inside this call, so it must not run. */
  cutOff?: true;
}

/** What the model last saw of a file. Editing needs a current sighting, overwriting a whole one. */
export interface Sighting {
  path: string;
  hash: string;
  whole: boolean;
  /** How many lines from the top the pages read so far cover, while that is not the whole file. */
  lines?: number;
}

export interface UserMessage {
  role: "user";
  text: string;
  images?: Image[];
  /** Written by Hubble (a mode change, a failed check), not typed by the user. */
  note?: true;
  /** This note stands for all that compaction took out. */
  summary?: true;
  /** A note with a topic holds until the next one on that topic, so compaction keeps the latest. */
  topic?: string;
}

export interface AssistantMessage {
  role: "assistant";
  text: string;
  reasoning?: string;
  calls: ToolCall[];
  usage: Usage;
  provider: string;
  model: string;
  /** Signatures and other blocks that the model which wrote this wants back unaltered. Only its format reads them. */
  replay?: { format: string; data: unknown };
  /** What came before it has changed since, so neither its token count nor a signature over that still holds. */
  moved?: true;
  /** Dollars, or null if the price is unknown. Set by the host. */
  cost?: number | null;
}

export interface ToolMessage {
  role: "tool";
  callId: string;
  name: string;
  text: string;
  images?: Image[];
  isError: boolean;
  sighting?: Sighting;
}

export type Message = UserMessage | AssistantMessage | ToolMessage;

/** The start of every request. It is stored so that a resumed session sends the same bytes. */
export interface Prefix {
  system: string;
  tools: ToolSpec[];
}

/** What the model is sent: a prefix, and messages in which every call is followed by its result. */
export interface Context extends Prefix {
  messages: Message[];
}

/** A `context` entry replaces all that came before it. One opens each session, and compaction appends another. */
export type Entry = Message | ({ role: "context" } & Context);

export function note(text: string): UserMessage {
  return { role: "user", text, note: true };
}

/** The same messages, for use after a different beginning. */
export function moved(messages: Message[]): Message[] {
  return messages.map((message) => message.role === "assistant" ? { ...message, moved: true } : message);
}
