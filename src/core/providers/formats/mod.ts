import type { WireFormat } from "../../../protocol/model.ts";
import type { Format } from "../format.ts";
import { chat } from "./chat.ts";

export const FORMATS = { chat } as unknown as Record<WireFormat, Format>;
