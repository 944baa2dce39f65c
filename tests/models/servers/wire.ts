export class Refusal extends Error {}

export function refuseIf(condition, message) {
  if (condition) throw new Refusal(message);
}

export function onlyKeys(object, allowed) {
  const extra = Object.keys(object).find((key) => !allowed.split(" ").includes(key));
  refuseIf(extra, `${extra}: Extra inputs are not permitted`);
}

export const checkName = (name) => refuseIf(!/^[\w-]{1,64}$/.test(name), `name: ${name} does not match the pattern`);

export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

export function checkArgs(text) {
  try {
    if (isObject(JSON.parse(text))) return;
  } catch { /* Refused below. */ }
  throw new Refusal("function.arguments must be a JSON object");
}

export const bearer = (headers) => headers.get("authorization")?.replace("Bearer ", "");

export const events = (list, named = false) =>
  list.map((event) => `${named ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`).join("");

export const openAiError = (_status, message) => ({ error: { message, type: "invalid_request_error" } });

export const openAiList = (path, models) => path === "/v1/models" && { data: models.map((id) => ({ id })) };
