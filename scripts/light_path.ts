// What the bundle uses in place of `node:path`, which costs a start 7 ms and 3 MB for the parts of Node that it loads.
// This is Node's own POSIX code without those. Windows keeps the real module.

import posix from "path-browserify";

const path = Deno.build.os === "windows" ? globalThis.process.getBuiltinModule("node:path") : posix;

export const { basename, delimiter, dirname, extname, isAbsolute, join, normalize, parse, relative, resolve, sep } =
  path;
