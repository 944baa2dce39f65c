// The environment that commands get. It takes out what is named or shaped like a credential, and Hubble's own keys
// under any name. It does not find a secret with an innocent name and no known shape.

export type Environment = Record<string, string>;

const SECRET_NAME = new RegExp(
  "(^|_)(KEYS?|PASS|PAT|AUTH|AUTHORIZATION|CREDS|DSN|JWT|COOKIE|BW_SESSION|OP_SESSION)(_|$)|_PWD$|" +
    "TOKEN(?!IZ)|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|(API|ACCESS|PRIVATE)KEY|WEBHOOK|CONNECTION_?STRING",
  "i",
);
/** Named like a secret, and none. */
const HARMLESS_NAME = /^(SSH_AUTH_SOCK|GIT_CONFIG_KEY_\d+|COREPACK_INTEGRITY_KEYS)$/;
const SECRET_SHAPE = /-----BEGIN [A-Z ]*PRIVATE KEY|\b(sk-|gh[pousr]_|github_pat_|glpat-|xox[abp]-|AKIA|AIza)[\w-]{16}/;
const URL_PASSWORD = /:\/\/[^\s/@:]*:[^\s/]*@|https?:\/\/[^\s/@]+@/;

export function looksSecret(text: string): boolean {
  return SECRET_SHAPE.test(text) || URL_PASSWORD.test(text);
}

/** Nothing may wait for a person: there is no terminal to answer on. */
export const UNATTENDED: Environment = {
  HUBBLE_AGENT: "1",
  TERM: "dumb",
  NO_COLOR: "1",
  PAGER: "cat",
  GIT_PAGER: "cat",
  GH_PAGER: "cat",
  MANPAGER: "cat",
  AWS_PAGER: "",
  EDITOR: "false",
  VISUAL: "false",
  // Accepts the prepared message, so that `git merge` and `git rebase --continue` go through.
  GIT_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  GCM_INTERACTIVE: "never",
  SSH_ASKPASS_REQUIRE: "never",
  DEBIAN_FRONTEND: "noninteractive",
  PIP_NO_INPUT: "1",
  // A job's output would otherwise stay in Python's buffer.
  PYTHONUNBUFFERED: "1",
};

export function commandEnvironment(secrets: string[], launch: Environment = Deno.env.toObject()): Environment {
  // A local server's placeholder key, such as `x` or `ollama`, would match half of the environment.
  const holdsKey = (value: string) => secrets.some((key) => key.length >= 8 && value.includes(key));
  const kept = Object.entries(launch).filter(([name, value]) =>
    !(SECRET_NAME.test(name) && !HARMLESS_NAME.test(name)) && !looksSecret(value) && !holdsKey(value)
  );
  const environment = { ...Object.fromEntries(kept), ...UNATTENDED };
  // git stops if one of the entries that this counts is missing.
  const isDropped = (name: string) => name.startsWith("GIT_CONFIG_VALUE_") && !(name in environment);
  for (const name of Object.keys(launch).filter(isDropped)) environment[name] = "";
  return environment;
}
