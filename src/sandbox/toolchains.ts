// What of the host a sandbox shows besides the project: the system, and the user's compilers and interpreters.
// All else is absent, other projects and the sockets in /run and /var included.

import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { isInside, lstatOrNull } from "../platform/paths.ts";
import type { Environment } from "./environment.ts";
import { isInAny, outermost, parents, type Places, resolved } from "./places.ts";

const SYSTEM = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/sys", "/snap", "/nix/store"],
  ...["/gnu/store", "/run/current-system", "/home/linuxbrew/.linuxbrew", "/var/lib/dpkg", "/var/lib/ca-certificates"],
];

/** What is installed in a cache of the host, and would be missed once commands have a cache of their own. */
const INSTALLED = {
  PLAYWRIGHT_BROWSERS_PATH: ".cache/ms-playwright",
  POETRY_VIRTUALENVS_PATH: ".cache/pypoetry/virtualenvs",
  COREPACK_HOME: ".cache/node/corepack",
};

export function installedInCaches(home: string): Environment {
  const variables = Object.entries(INSTALLED).map(([name, folder]) => [name, join(home, folder)] as const);
  return Object.fromEntries(variables.filter(([, path]) => lstatOrNull(path)));
}

const IN_HOME = [
  ...[".nvm", ".volta", ".fnm", ".bun/bin", ".deno/bin", ".rustup", ".pyenv", ".rbenv", ".rvm", ".asdf", ".sdkman"],
  ...[".ghcup", ".opam", ".dotnet", ".jdks", "sdk", "miniconda3", "miniforge3", "anaconda3", ".conda/envs"],
  ...[".tool-versions", ".local/lib", ".local/pipx", ".config/mise/config.toml", ".m2/toolchains.xml"],
  ...["uv/python", "uv/tools", "pipx", "mise", "fnm", "pnpm", "virtualenvs"].map((name) => `.local/share/${name}`),
  ...Object.values(INSTALLED),
];

/** Variables that name a toolchain, its libraries or the certificate authorities to trust. */
const NAMING = new RegExp(
  "^(GOROOT|VIRTUAL_ENV|CONDA_PREFIX|NVM_DIR|(JAVA|MAVEN|M2|GRADLE|RUSTUP|ANDROID|CUDA|GEM|VOLTA)_HOME|" +
    "(PYENV|RBENV|DOTNET|VCPKG)_ROOT|(LD_LIBRARY|LIBRARY|PKG_CONFIG|NODE)_PATH|PIP_(CERT|FIND_LINKS)|" +
    "\\w*(SSL_CERT_(FILE|DIR)|CA_CERTS|CA_BUNDLE|CAINFO|CAFILE)|DENO_CERT)$",
  "i",
);

/** A `bin` folder comes with its libraries, but not with the rest of whatever holds it. */
function withLibraries(bin: string, home: string): string[] {
  const prefix = dirname(bin);
  if (basename(bin) !== "bin" || [home, join(home, ".local")].includes(prefix)) return [bin];
  return ["bin", "lib", "lib64", "libexec", "include", "share", "pyvenv.cfg"].map((name) => join(prefix, name));
}

function linkedPrograms(bin: string): string[] {
  try {
    const links = [...Deno.readDirSync(bin)].filter(({ isSymlink }) => isSymlink);
    return links.map(({ name }) => resolve(bin, Deno.readLinkSync(join(bin, name))));
  } catch {
    return [];
  }
}

export interface Shown {
  /** Resolved, and none in another. */
  paths: string[];
  /** The other names that they are known by, each with its resolved path. */
  links: [string, string][];
}

export function shownPaths(env: Environment, { home, roots }: Places, more: string[], system = SYSTEM): Shown {
  const split = (value = "") => value.split(delimiter).filter((path) => isAbsolute(path)).map((path) => resolve(path));
  const bins = split(env.PATH), own = bins.filter((bin) => !/^(\/usr)?\/s?bin$/.test(bin) && !isInAny(bin, roots));
  const programs = own.flatMap(linkedPrograms).filter((path) => !isInAny(path, system));
  const named = new Set([
    ...system,
    ...more,
    ...IN_HOME.map((name) => join(home, name)),
    ...Object.keys(env).filter((name) => NAMING.test(name)).flatMap((name) => split(env[name])),
    ...bins.flatMap((bin) => withLibraries(bin, home)),
    ...programs.flatMap((path) => basename(dirname(path)) === "bin" ? withLibraries(dirname(path), home) : path),
  ]);
  // A command could turn any name in the project into a link to what it wants to see.
  const isSafe = (path: string) =>
    !isInside(home, resolved(path)) && ![path, ...parents(path)].some((step) => isInAny(resolved(step), roots));
  const found = [...named].filter((path) => lstatOrNull(path) && lstatOrNull(resolved(path)) && isSafe(path));
  const paths = outermost(found.map(resolved));
  const aliases = outermost(found).filter((path) => !isInAny(path, paths));
  return { paths, links: aliases.map((path) => [path, resolved(path)]) };
}
