// The entries of `allowed_domains`: HOST[:PORT], `*.example.com`, or `*` for every public host.

import { UserError } from "../protocol/errors.ts";

export interface Domain {
  host: string;
  /** Absent for every port. */
  port?: number;
}

/** One spelling for each host: lower case, punycode, canonical IP, no brackets or final dot. Null if it is no host. */
export function canonicalHost(host: string): string | null {
  if (/[\s/\\@?#%*]/.test(host)) return null;
  const bracketed = host.includes(":") ? `[${host.replace(/^\[(.*)\]$/, "$1")}]` : host;
  const name = URL.parse(`http://${bracketed}/`)?.hostname.replace(/^\[|\]$|\.$/g, "");
  return name && /^([\w-]+(\.[\w-]+)*|[\da-f:]+)$/.test(name) ? name : null;
}

export function parseDomain(text: string): Domain | null {
  const [, name = text.trim(), digits] = text.trim().match(/^(\[.*\]|[^:]*):(\d+)$/) ?? [];
  const port = digits === undefined ? undefined : Number(digits);
  if (port === 0 || (port ?? 0) > 65535) return null;
  if (name === "*") return { host: name, port };
  const wildcard = name.startsWith("*.") ? "*." : "";
  const host = canonicalHost(name.slice(wildcard.length));
  return host === null ? null : { host: wildcard + host, port };
}

export function checkDomain(text: string): void {
  if (parseDomain(text)) return;
  const host = URL.parse(text)?.host;
  const remedy = host ? `Leave out the scheme and path: ${host}` : "Write HOST, HOST:PORT or *.example.com";
  throw new UserError(`"${text}" is not a domain. ${remedy}.`);
}

/** The usual names for this machine stand for one another. */
const unaliased = (host: string) => host === "127.0.0.1" || host === "::1" ? "localhost" : host;

/** Whether the entry names this very host, and not by a wildcard. `host` is canonical. */
export function namesHost(domain: Domain, host: string, port: number): boolean {
  return (domain.port ?? port) === port && unaliased(domain.host) === unaliased(host);
}

export function coversHost(domain: Domain, host: string, port: number): boolean {
  if (!domain.host.startsWith("*")) return namesHost(domain, host, port);
  return (domain.port ?? port) === port && host.endsWith(domain.host.slice(1));
}

/** As `--allow-domain` takes it. */
export function hostAndPort(host: string, port: number): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}
