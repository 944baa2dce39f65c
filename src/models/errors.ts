import { UserError } from "../protocol/errors.ts";

/** Nothing is set up: no provider, no key and no local server. */
export class NoModelError extends UserError {
  constructor() {
    super(
      [
        "No model is configured. Do one of these:",
        "  - run `hubble provider add`",
        "  - set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY",
        "  - start Ollama, llama.cpp or LM Studio",
        "  - set HUBBLE_BASE_URL, HUBBLE_MODEL and HUBBLE_API_KEY for any OpenAI-compatible server",
        "Or watch it work without a model: `hubble tour` fixes a sample project on a scripted one.",
      ].join("\n"),
    );
  }
}
