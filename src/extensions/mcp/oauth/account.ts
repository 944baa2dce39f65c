// Hubble's standing with one server: the saved tokens, and a fetch that sends and renews them. Tokens are saved under
// the server's URL, not its name, so another server that takes the name gets none. Only `logIn` ever opens a browser.

import type { McpServerSettings } from "../../../config/settings.ts";
import { deleteSecret, getSecret, setSecret } from "../../../keys/store.ts";
import { messageOf } from "../../../protocol/errors.ts";
import { digest } from "../../../text/digest.ts";
import { isRecord, parseJsonOr } from "../../../text/json.ts";
import { LoginNeeded, Unreachable } from "../failures.ts";
import type { Challenge, Grant } from "./grant.ts";

/** A token this close to its end is renewed before it is sent. */
const EXPIRY_MARGIN_MS = 5000;

function reach(url: string | URL, init: RequestInit): Promise<Response> {
  return fetch(url, init).catch((error) => {
    throw error instanceof TypeError
      ? new Unreachable(`it cannot be reached: ${messageOf(error.cause ?? error)}`)
      : error;
  });
}

export class Account {
  readonly url: URL;
  readonly oauth: NonNullable<McpServerSettings["oauth"]>;
  /** What the server said when it last turned Hubble away. */
  challenge: Challenge = {};
  readonly #hasOwnHeader: boolean;
  #grant?: Promise<Grant | null>;

  constructor(
    settings: McpServerSettings,
    private readonly home: string,
    private readonly addSecret: (value: string) => void,
  ) {
    const url = URL.parse(settings.url ?? "");
    if (!url || !/^https?:$/.test(url.protocol)) throw new Error('its "url" must start with http:// or https://');
    this.url = url;
    this.oauth = settings.oauth ?? {};
    this.#hasOwnHeader = Object.keys(settings.headers ?? {}).some((name) => /^authorization$/i.test(name));
  }

  /** Throws `LoginNeeded` where only the user can get further. */
  async fetch(url: string | URL, init: RequestInit = {}): Promise<Response> {
    if (this.#hasOwnHeader) {
      const response = await reach(url, init);
      if (response.status !== 401) return response;
      await response.body?.cancel();
      throw new Error('it refused the Authorization header in its "headers" (HTTP 401)');
    }
    let grant = await this.current();
    let isRenewed = false;
    if (grant?.expires && grant.expires < Date.now() + EXPIRY_MARGIN_MS && grant.refresh) {
      [grant, isRenewed] = [await this.#renew(grant), true];
    }
    for (;; isRenewed = true) {
      const headers = new Headers(init.headers);
      if (grant) headers.set("authorization", `Bearer ${grant.access}`);
      const response = await reach(url, { ...init, headers });
      const lacksScope = response.status === 403 &&
        /insufficient_scope/.test(response.headers.get("www-authenticate") ?? "");
      if (response.status !== 401 && !lacksScope) return response;
      await response.body?.cancel();
      this.challenge = (await import("./grant.ts")).readChallenge(response);
      if (lacksScope) {
        // The login may well happen in another process.
        if (grant) await this.save({ ...grant, wanted: this.challenge.scope });
        throw new LoginNeeded(`it needs a login with more rights (${this.challenge.scope ?? "not named"})`);
      }
      const next = isRenewed ? null : await this.#renew(grant);
      if (!next || next.access === grant?.access) {
        throw new LoginNeeded(grant ? "its login has expired" : "it needs a login");
      }
      grant = next;
    }
  }

  current(): Promise<Grant | null> {
    // A locked credential store must not cost the servers that need no login. One that does reads it again.
    return this.#grant ??= this.#read().catch(() => null);
  }

  /** Whether the user has logged in from another process since. */
  async hasNewLogin(): Promise<boolean> {
    const known = await this.current();
    this.#grant = undefined;
    return (await this.current())?.access !== known?.access;
  }

  async save(grant: Grant): Promise<void> {
    this.#grant = Promise.resolve(this.#noted(grant));
    await setSecret(this.home, this.#key, JSON.stringify(grant));
  }

  forget(): Promise<boolean> {
    this.#grant = Promise.resolve(null);
    return deleteSecret(this.home, this.#key);
  }

  /** The query is hashed, since it may hold a key and the name is not secret. */
  get #key(): string {
    return `mcp ${this.url.origin}${this.url.pathname}${this.url.search && ` ${digest(this.url.search).slice(0, 12)}`}`;
  }

  async #read(): Promise<Grant | null> {
    const saved = parseJsonOr(await getSecret(this.home, this.#key) ?? "", null);
    return isRecord(saved) && typeof saved.access === "string" ? this.#noted(saved as unknown as Grant) : null;
  }

  #noted(grant: Grant): Grant {
    for (const secret of [grant.access, grant.refresh, grant.client.client_secret]) if (secret) this.addSecret(secret);
    return grant;
  }

  /** One at a time, since a refresh token may be good for one use only. */
  #renew(stale: Grant | null): Promise<Grant | null> {
    const renewal = this.current().then(async (current) => {
      if (current?.access !== stale?.access) return current;
      const { machineGrant, refreshGrant } = await import("./grant.ts");
      if (this.oauth.grant === "client_credentials") return this.#noted(await machineGrant(this));
      // Another Hubble may have renewed it, logged in or logged out.
      const saved = await this.#read();
      if (!saved?.refresh || saved.access !== stale?.access) return saved;
      const renewed = await refreshGrant(saved, this.url);
      if (!renewed) return await this.#read();
      await setSecret(this.home, this.#key, JSON.stringify(renewed));
      return this.#noted(renewed);
    });
    this.#grant = renewal.catch(() => stale);
    return renewal;
  }
}
