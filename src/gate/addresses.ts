// Keeps the proxy and the web tools off this machine, its network and cloud metadata services, however the address is
// spelled and whatever a name resolves to. It does not stop data going to a host that the user allowed.

import ipaddr from "ipaddr.js";
import { canonicalHost, type Domain, hostAndPort, namesHost, parseDomain } from "./domains.ts";

export type HostClass = "public" | "loopback" | "private" | "link-local";

/** Metadata services that clouds put outside the link-local ranges. */
const METADATA = new Set(["fd00:ec2::254", "100.100.100.200", "168.63.129.16", "metadata.google.internal"]);

/** The IPv4 address that an IPv6 one leads to: mapped, compatible, translated, NAT64 or 6to4. */
function embeddedIPv4(address: ipaddr.IPv6): ipaddr.IPv4 | null {
  const bytes = address.toByteArray(), range = address.range();
  if (range === "6to4") return new ipaddr.IPv4(bytes.slice(2, 6));
  const compatible = bytes.slice(0, 13).findIndex((byte) => byte !== 0) === 12;
  const embeds = compatible || ["ipv4Mapped", "rfc6145", "rfc6052"].includes(range);
  return embeds ? new ipaddr.IPv4(bytes.slice(12)) : null;
}

/** The class of a canonical host. A name is public until it is resolved, unless it can only mean this machine. */
export function classOfHost(host: string): HostClass {
  if (METADATA.has(host)) return "link-local";
  if (!/^[\d.]+$|:/.test(host)) return host === "localhost" || host.endsWith(".localhost") ? "loopback" : "public";
  const address = ipaddr.parse(host);
  const inner = address instanceof ipaddr.IPv6 && embeddedIPv4(address);
  if (inner) return classOfHost(inner.toString());
  const range = address.range();
  if (range === "linkLocal") return "link-local";
  if (range === "loopback" || range === "unspecified") return "loopback";
  return range === "unicast" ? "public" : "private";
}

export function parseDomains(entries: readonly string[]): Domain[] {
  return entries.flatMap((entry) => parseDomain(entry) ?? []);
}

/**
 * Why a connection to `host`, which resolved to `address`, must not be made, or null. Connect to that same address:
 * a second look-up may give another. Whether the host is allowed at all is for `judge` to say.
 */
export function addressRefusal(host: string, port: number, address: string, allowed: readonly string[]): string | null {
  const name = canonicalHost(host), resolved = canonicalHost(address.replace(/%.*/, ""));
  if (name === null || resolved === null) return `${JSON.stringify(host)} is not a valid host.`;
  const kind = classOfHost(resolved);
  if (kind === "public") return null;
  const subject = name === resolved ? `${name} is` : `${name} resolves to ${resolved},`;
  if (kind === "link-local") return `${subject} a link-local or metadata address, which is always refused.`;
  // A company's registry has a private address, so its name is enough. No outside name vouches for this machine.
  const nameCounts = kind === "private" || classOfHost(name) === "loopback";
  const isNamed = (domain: Domain) =>
    namesHost(domain, resolved, port) || (nameCounts && namesHost(domain, name, port));
  if (parseDomains(allowed).some(isNamed)) return null;
  const entry = hostAndPort(nameCounts ? name : resolved, port);
  return `${subject} a ${kind} address, which is refused unless the user names it: --allow-domain ${entry}`;
}
