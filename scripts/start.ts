// `deno task` moves to the project's folder. Hubble should work in the one that the user called it from.
Deno.chdir(Deno.env.get("INIT_CWD") ?? ".");
await import("../main.ts");
