import { checkName, events, isObject, onlyKeys, refuseIf } from "./wire.ts";

const error = (code, message) => ({ error: { code, message, status: "INVALID_ARGUMENT" } });

export const gemini = {
  base: "/v1beta",
  path: /^\/v1beta\/models\/(.+):streamGenerateContent$/,
  keyOf: (headers) => headers.get("x-goog-api-key"),
  error,
  wrongKey: () => Response.json(error(400, "API key not valid. Please pass a valid API key."), { status: 400 }),
  list: (path, models) =>
    path === "/v1beta/models" && { models: models.map((id) => ({ name: `models/${id}`, inputTokenLimit: 1_048_576 })) },
  noModel: (model) => `models/${model} is not found for API version v1beta`,
  overflow: "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
  streamError: events([error(503, "Upstream overloaded")]),

  check(body, { issued }) {
    onlyKeys(body, "systemInstruction tools contents generationConfig");
    for (const tool of body.tools?.[0].functionDeclarations ?? []) {
      checkName(tool.name);
      onlyKeys(tool, "name description parametersJsonSchema");
    }
    let open = [];
    for (const { parts } of body.contents) {
      refuseIf(!parts.length, "contents.parts must not be empty");
      const answers = parts.flatMap((part) => part.functionResponse ?? []),
        uses = parts.filter((part) => part.functionCall);
      refuseIf(answers.map(({ name }) => name).join() !== open.join(), "Function responses must match the calls");
      refuseIf(answers.some(({ response }) => !isObject(response)), "A response must be an object");
      open = uses.map(({ functionCall }) => functionCall.name);
      if (!uses.length) continue;
      const [{ thoughtSignature }] = uses;
      refuseIf(!thoughtSignature, "Function call is missing a thought_signature in functionCall parts.");
      const isValid = thoughtSignature === "skip_thought_signature_validator" || issued.has(thoughtSignature);
      refuseIf(!isValid, "Corrupted thought signature.");
    }
    refuseIf(open.length, "A function call has no response");
    const parts = body.contents.flatMap(({ parts }) => parts);
    return {
      results: parts.flatMap(({ functionResponse: result }) => result ? Object.values(result.response) : []),
      images: parts.flatMap((part) => part.inlineData?.data ?? []),
      effort: body.generationConfig?.thinkingConfig?.thinkingLevel?.toLowerCase(),
    };
  },

  render({ text, reasoning, calls, finish, usage, pieces, sign }) {
    const parts = [
      ...pieces(reasoning).map((text) => ({ text, thought: true })),
      ...pieces(text).map((text) => ({ text })),
      ...calls.map(({ name, args }, i) => ({
        functionCall: { name, args: JSON.parse(args) },
        thoughtSignature: i ? undefined : sign({}),
      })),
    ];
    const list = parts.map((part) => ({ candidates: [{ content: { role: "model", parts: [part] } }] }));
    const usageMetadata = {
      promptTokenCount: usage.prompt,
      cachedContentTokenCount: usage.cached,
      candidatesTokenCount: usage.completion - 4,
      thoughtsTokenCount: 4,
    };
    const last = {
      candidates: [{ content: { parts: [{ text: "" }] }, finishReason: finish ? "MAX_TOKENS" : "STOP" }],
      usageMetadata,
    };
    return events(finish === "none" ? list : [...list, last]).replaceAll("\n", "\r\n");
  },
};
