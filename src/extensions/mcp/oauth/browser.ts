const OPENERS: Partial<Record<typeof Deno.build.os, string[]>> = {
  darwin: ["open"],
  // `start` would need cmd.exe, to which `&` in a URL begins a command.
  windows: ["rundll32.exe", "url.dll,FileProtocolHandler"],
};

/** The URL is one argument of a program, and never part of a shell's command line. `BROWSER` names another program. */
export function openBrowser(url: URL): void {
  const chosen = Deno.env.get("BROWSER");
  const [program, ...args] = chosen ? [chosen] : OPENERS[Deno.build.os] ?? ["xdg-open"];
  const quiet = { stdin: "null", stdout: "null", stderr: "null" } as const;
  try {
    new Deno.Command(program!, { args: [...args, url.href], ...quiet, detached: true }).spawn().unref();
  } catch { /* The user has been shown the address. */ }
}
