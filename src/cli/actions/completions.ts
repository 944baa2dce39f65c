// Each script hands the line to `hubble __complete`, so none goes stale. Where that offers nothing, file names complete.

import { proposeCompletions } from "@stricli/core";
import { print } from "../../platform/stdio.ts";
import { buildApp } from "../app.ts";
import type { Shell } from "../commands/completions.ts";

const SCRIPTS: Record<Shell, string> = {
  bash: `_hubble() {
  local word _
  COMPREPLY=()
  while IFS=$'\\t' read -r word _; do
    COMPREPLY+=("$word")
  done < <(hubble __complete -- ":\${COMP_WORDS[COMP_CWORD]}" "\${COMP_WORDS[@]:1:COMP_CWORD-1}" 2>/dev/null)
}
complete -o default -F _hubble hubble`,

  zsh: `#compdef hubble
_hubble() {
  local -a offers
  offers=(\${(f)"$(hubble __complete -- ":$PREFIX" "\${(@)words[2,CURRENT-1]}" 2>/dev/null)"})
  offers=("\${(@)offers/$'\\t'/:}")
  [[ -n $offers ]] && _describe hubble offers || _files
}
if [[ $funcstack[1] == _hubble ]]; then _hubble; else compdef _hubble hubble; fi`,

  fish: `function __hubble_offers
    set -l words (commandline -opc)
    set -g __hubble_offered (hubble __complete -- :(commandline -ct) $words[2..] 2>/dev/null)
    set -q __hubble_offered[1]
end
complete -c hubble -n __hubble_offers -f -a '$__hubble_offered'`,

  powershell: `Register-ArgumentCompleter -Native -CommandName hubble -ScriptBlock {
  param($word, $line, $cursor)
  $before = @($line.CommandElements | Select-Object -Skip 1 |
    Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
  hubble __complete '--' ":$word" @before 2>$null | ForEach-Object {
    $offer, $brief = $_ -split "\`t"
    [System.Management.Automation.CompletionResult]::new($offer, $offer, 'ParameterValue', "$offer $brief")
  }
}`,
};

export function printScript(_flags: unknown, shell: Shell): void {
  print(SCRIPTS[shell]);
}

type Route = Awaited<ReturnType<typeof buildApp>>["root"];

/** The parser offers no commands where one of them is the default, as at the top. */
function commandsAfter(route: Route | undefined, [next, ...rest]: string[]): { completion: string; brief: string }[] {
  if (!route || !("getAllEntries" in route)) return [];
  if (next !== undefined) return commandsAfter(route.getRoutingTargetForInput(next), rest);
  const shown = route.getAllEntries().filter(({ hidden }) => !hidden);
  return shown.map(({ name, target }) => ({ completion: name.original, brief: target.brief }));
}

/** The word at the cursor comes first, behind a colon, because some shells drop an empty argument. */
export async function complete(_flags: unknown, ...[marked, ...before]: string[]): Promise<void> {
  const app = await buildApp(), word = marked!.slice(1), unheard = { write() {} };
  const proposed = await proposeCompletions(app, [...before, word], { process: { stdout: unheard, stderr: unheard } });
  // Flags would crowd out everything else, so they wait for a dash.
  const offers = proposed.filter(({ kind }) => kind === "argument:value" || kind === "argument:flag" && word);
  for (const { completion, brief } of [...commandsAfter(app.root, before), ...offers]) {
    if (completion.startsWith(word)) print(`${completion}\t${brief}`);
  }
}
