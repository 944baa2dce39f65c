import type { ModelTarget, WireFormat } from "../../../protocol/model.ts";
import type { Format } from "../format.ts";
import { anthropic } from "./anthropic.ts";
import { chat } from "./chat.ts";
import { gemini } from "./gemini.ts";
import { ollama } from "./ollama.ts";
import { responses } from "./responses.ts";

/** Each format's events and replay data are its own affair, so their types end here. */
const FORMATS = { chat, responses, anthropic, gemini, ollama } as Record<WireFormat, Format>;

export const formatOf = ({ format }: Pick<ModelTarget, "format">) => FORMATS[format as WireFormat];
