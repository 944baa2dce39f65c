// Opens a connection from the host for a command, once the gate has allowed its host.

import { lookup } from "node:dns/promises";
import { getProxyForUrl } from "proxy-from-env";
import { addressRefusal, classOfHost } from "../../gate/addresses.ts";
import { hostAndPort } from "../../gate/domains.ts";
import { readHead, writeAll } from "./wire.ts";

/** A company's proxy, which Hubble's own environment names. */
async function throughProxy(proxy: URL, target: string): Promise<Deno.Conn> {
  const secure = proxy.protocol === "https:";
  const options = { hostname: proxy.hostname, port: Number(proxy.port || (secure ? 443 : 80)) };
  const connection = await (secure ? Deno.connectTls(options) : Deno.connect(options));
  const login = proxy.username && btoa(decodeURIComponent(`${proxy.username}:${proxy.password}`));
  const headers = `Host: ${target}\r\n${login ? `Proxy-Authorization: Basic ${login}\r\n` : ""}`;
  await writeAll(connection, `CONNECT ${target} HTTP/1.1\r\n${headers}\r\n`);
  const status = (await readHead(connection))?.lines[0] ?? "nothing";
  if (/^HTTP\/\S+ 2/.test(status)) return connection;
  connection.close();
  throw new Error(`the proxy at ${proxy.host} answered ${status}`);
}

/** Resolves to a refusal's reason if the host has an address that is not allowed. It throws if the host is down. */
export async function connectOut(host: string, port: number, allowed: string[]): Promise<Deno.Conn | string> {
  const target = hostAndPort(host, port);
  const proxy = classOfHost(host) === "loopback" ? "" : getProxyForUrl(`${port === 80 ? "http" : "https"}://${target}`);
  // Behind a proxy, outside names often do not resolve.
  const found = await lookup(host, { all: true }).catch((error) => proxy ? [] : Promise.reject(error));
  const refusal = found.map(({ address }) => addressRefusal(host, port, address, allowed)).find(Boolean);
  if (refusal) return refusal;
  if (proxy) return throughProxy(new URL(proxy), target);
  let failure;
  // The very addresses that were judged: a second look-up might give others. IPv6 is the more often unreachable.
  for (const { address } of found.sort((a, b) => a.family - b.family)) {
    try {
      return await Deno.connect({ hostname: address, port });
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}
