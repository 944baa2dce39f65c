export function addressOf(baseUrl: string): { hostname: string; port: number } {
  const { hostname, port, protocol } = new URL(baseUrl);
  return { hostname, port: Number(port) || (protocol === "https:" ? 443 : 80) };
}

/** A base URL may have a query, as Azure's do, and so may a path. */
export function urlOf(baseUrl: string, path: string): string {
  const [base, query] = baseUrl.split("?");
  return `${base}${path}${query ? `${path.includes("?") ? "&" : "?"}${query}` : ""}`;
}

/** The same base URL with `/v1` added, or taken off. */
export function otherBaseUrl(baseUrl: string): string {
  return /\/v1(\?|$)/.test(baseUrl) ? baseUrl.replace(/\/v1(?=\?|$)/, "") : urlOf(baseUrl, "/v1");
}
