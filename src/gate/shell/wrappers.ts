// Programs that run another command, and where in their arguments that command is.

import { baseName, trustedName, unknown, type Word } from "./words.ts";

export interface Wrapping {
  /** It is understood in full and adds no power, so that only what it runs needs allowing. */
  transparent: boolean;
  /** What it may run, each perhaps led by `NAME=value` words. */
  commands: Word[][];
  /** Shell source that it runs. */
  scripts: Word[];
}

/** The options, and then operands, that a transparent wrapper may have ahead of its command. */
const TRANSPARENT = new Map(Object.entries({
  command: /^(-- )?/,
  builtin: /^/,
  exec: /^/,
  nohup: /^/,
  time: /^(-[pv] )*/,
  env: /^(-- )?/,
  nice: /^(-n ?-?\d+ |-\d+ )?/,
  stdbuf: /^(-[ioe] ?\w+ )+/,
  timeout: /^(-[sk] ?\w+ |--(signal|kill-after)=\w+ |--foreground |--preserve-status )*[\d.]+[smhd]? /,
  xargs: /^(-[0rt]+ |-[nPL] ?\d+ |-I ?(\{\}|%) |--null |--no-run-if-empty )*/,
}));

/** How many operands any wrapper takes ahead of its command. */
const OPERANDS = new Map([
  ...[...TRANSPARENT.keys(), "sudo", "doas", "pkexec", "setsid", "ionice", "busybox", "strace", "ltrace", "unshare"]
    .map((name) => [name, 0] as const),
  ...["nsenter", "setpriv", "prlimit", "caffeinate", "unbuffer", "xvfb-run", "fakeroot"].map((name) =>
    [name, 0] as const
  ),
  ...["timeout", "chroot", "flock", "taskset", "chrt"].map((name) => [name, 1] as const),
]);

const SHELLS = new Set(["bash", "sh", "dash", "ash", "zsh", "ksh", "fish", "csh", "tcsh"]);

/** Source that every shell splits into the same commands. To dash, `a &>b c` is two. */
const PORTABLE = /^(?:[\w \n./:,@+*"'|;>-]|(?<=\w)=|&(?!>))*$/;

const isOption = (word: Word) => word.text.startsWith("-");
const runs = (commands: Word[][], scripts: Word[] = []): Wrapping => ({ transparent: false, commands, scripts });

function exactCommand(name: string, args: Word[]): Word[] | null {
  const end = args.findIndex((word) => word.kind !== "literal" || !/^\S+$/.test(word.text));
  const plain = args.slice(0, end < 0 ? undefined : end).map((word) => `${word.text} `).join("");
  const own = TRANSPARENT.get(name)?.exec(plain)?.[0];
  if (own === undefined) return null;
  const command = args.slice(own.split(" ").length - 1);
  return command[0] && !isOption(command[0]) ? command : null;
}

/** Each place where the command could start, not knowing which options take a value. */
function possibleCommands(args: Word[], operands: number): Word[][] {
  const commands = [];
  for (const [i, word] of args.entries()) {
    if (isOption(word)) continue;
    if (commands.length === 8) return [...commands, [unknown(word.source)]];
    commands.push(args.slice(i));
    const mayBeValue = i > 0 && /^-(\w+|-[\w-]+)$/.test(args[i - 1]!.text);
    if (!mayBeValue && operands-- === 0) break;
  }
  return commands;
}

/** xargs adds words from its input, at the end or in place of a marker. */
function withInput(command: Word[], args: Word[]): Word[] {
  const at = args.slice(0, args.length - command.length).findIndex((word) => /^-\w*[IiJ]|^--rep/.test(word.text));
  if (at < 0) return [...command, unknown("…")];
  const marker = args[at]!.text === "-I" ? args[at + 1]!.text : args[at]!.text.match(/^-I(.+)/)?.[1] ?? "{}";
  return [...replaced(command, marker), unknown("…")];
}

function replaced(command: Word[], marker: string): Word[] {
  return command.map((word) => word.text.includes(marker) ? unknown(word.source) : word);
}

function findCommands(args: Word[]): Word[][] {
  const commands: Word[][] = [];
  let open: Word[] | null = null;
  for (const word of args) {
    if (!open) {
      if (/^-(exec|ok)(dir)?$/.test(word.text)) commands.push(open = []);
    } else if (word.text === ";" || (word.text === "+" && open.at(-1)?.text === "{}")) open = null;
    else open.push(word);
  }
  return commands.map((command) => replaced(command, "{}"));
}

function shellWrapping(program: Word, args: Word[]): Wrapping | null {
  const flag = args.findIndex((word) => /^-[a-zA-Z]*c[a-zA-Z]*$/.test(word.text));
  const isOperand = (word: Word, i: number) => !/^[-+]/.test(word.text) && !/^[-+]\w*o$/i.test(args[i - 1]?.text ?? "");
  if (flag < 0) {
    const file = args.find(isOperand);
    if (args.some((word) => word.text === "--version")) return null;
    const isFile = file && file.pieces[0] !== "" && !/^\/(dev|proc)\//.test(file.text);
    return isFile && !args.some((word) => /^-\w*s/.test(word.text)) ? null : runs([], [unknown("its input")]);
  }
  const script = args.find((word, i) => i > flag && isOperand(word, i)) ?? unknown("its input");
  const name = trustedName(program);
  const isUnderstood = name === "bash" || (name === "sh" && PORTABLE.test(script.text));
  const transparent = isUnderstood && /^-[eux]*c$/.test(args[0]!.text) && script === args[1];
  const mayDiffer = baseName(program) !== "bash" && /&>|<<|\$['[]|\(\(|\[\[/.test(script.text);
  return { transparent, commands: [], scripts: mayDiffer ? [script, unknown(script.source)] : [script] };
}

function joined(args: Word[]): Word {
  const text = args.map((word) => word.text).join(" ");
  return { ...unknown(text), kind: args.every((word) => word.kind === "literal") ? "literal" : "unknown" };
}

/** Null for a program that is not known to run another. */
export function unwrap(program: Word, args: Word[]): Wrapping | null {
  const name = baseName(program);
  if (SHELLS.has(name)) return shellWrapping(program, args);
  if (name === "eval") return runs([], [joined(args.filter((word) => word.text !== "--"))]);
  if (name === "trap") return runs([], args.filter((word) => !isOption(word)).slice(0, 1));
  if (name === "watch" || name === "parallel") return runs([], possibleCommands(args, 0).map(joined));
  if (name === "source" || name === ".") {
    return /^(<\(|\/dev\/)/.test(args[0]?.text ?? "") ? runs([], [unknown("…")]) : null;
  }
  if (name === "find") {
    const commands = findCommands(args);
    return commands.length ? runs(commands) : null;
  }
  if (name === "command" && /^-[vV]$/.test(args[0]?.text ?? "")) return null;
  if (name === "env" && args.some((word) => /^-\w*S|^--s/.test(word.text)) && !exactCommand(name, args)) {
    return runs([], [unknown("env -S")]);
  }
  if (["su", "runuser", "script", "flock"].includes(name)) {
    const scripts = args.filter((_, i) => /^(-\w*c|--command)$/.test(args[i - 1]?.text ?? ""));
    if (scripts.length) return runs([], scripts);
  }
  const operands = OPERANDS.get(name);
  if (operands === undefined || args.length === 0) return null;
  const exact = exactCommand(trustedName(program), args);
  const found = exact ? [exact] : possibleCommands(args, operands);
  const commands = name === "xargs" ? found.map((command) => withInput(command, args)) : found;
  return { transparent: exact !== null, commands, scripts: [] };
}
