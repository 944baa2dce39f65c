// Which assignments leave a command what it appears to be. `PATH=. ls` and `GIT_PAGER=x git log` do not.

const KNOWN_HARMLESS = new RegExp(
  "^(CI|TZ|LANG|LC_[A-Z]+|TERM|COLUMNS|(NO|FORCE)_COLOR|DEBUG|(NODE|RAILS|RACK|APP|MIX)_ENV|LOG_LEVEL|" +
    "RUST_(LOG|BACKTRACE)|GO(OS|ARCH)|PYTHON(UNBUFFERED|DONTWRITEBYTECODE|HASHSEED|IOENCODING))$",
);

/** Names that say where code or settings come from, and those that bash itself acts on or evaluates. */
const STEERING = new RegExp(
  "PATH|ENV|HOME|DIR|FILE|CONF|LIB|RC$|OPT|FLAGS|CMD|COMMAND|PAGER|EDITOR|VISUAL|PROXY|SHELL|PWD|RANDOM|IGNORE|" +
    "^(BASH|LD_|DYLD_|GIT_|SSH_|LESS|HIST|MAIL|POSIX|PS\\d|IFS$|SECONDS$|CC$|CXX$)",
);

/** For a variable that only the shell sees, unless the environment already holds that name. */
export function isHarmlessVariable(name: string): boolean {
  return KNOWN_HARMLESS.test(name) ||
    (/^[a-z_]\w*$/i.test(name) && !STEERING.test(name) && !/^npm_|_proxy$/.test(name));
}

/** For `NAME=value` in a program's environment, where any name may mean something: a known one, or a mere switch. */
export function isHarmlessSetting(assignment: string): boolean {
  const [, name = "", value = ""] = assignment.match(/^(\w+)=(.*)$/s) ?? [];
  if (KNOWN_HARMLESS.test(name)) return /^[\w.,:*/+-]*$/.test(value);
  return isHarmlessVariable(name) && /^(\d+|true|false)$/.test(value);
}
