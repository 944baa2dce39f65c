import { dirname } from "node:path";
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { isInside, lstatOrNull } from "../platform/paths.ts";
import { printError } from "../platform/stdio.ts";
import { messageOf, UserError } from "../protocol/errors.ts";

export const IN_MEMORY = ":memory:";

const DAMAGED = /file is not a database|database disk image is malformed|malformed database schema/;
const NO_SHARED_MEMORY = /^(nfs|cifs|smb|9p|virtiofs|fakeowner|fuse\.|vboxsf|lustre|ceph)/;

/** One SQLite file that many processes share. Its failures come out as errors that a user can act on. */
export class Database implements Disposable {
  readonly #sqlite: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();
  #depth = 0;
  #closed = false;
  #damage?: DamagedError;

  constructor(readonly path: string) {
    this.#sqlite = new DatabaseSync(path);
  }

  exec(sql: string): void {
    this.#guarded(() => this.#sqlite.exec(sql));
  }

  run(sql: string, ...values: SQLInputValue[]): { changes: number; lastRow: number } {
    const { changes, lastInsertRowid } = this.#guarded(() => this.#prepare(sql).run(...values));
    return { changes: Number(changes), lastRow: Number(lastInsertRowid) };
  }

  get<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#guarded(() => this.#prepare(sql).all(...values)) as Row[];
  }

  /** All or nothing. The write lock is taken first, since a reader that upgrades later cannot wait for it. */
  transaction<T>(work: () => T): T {
    if (this.#depth > 0) return work();
    this.run("BEGIN IMMEDIATE");
    this.#depth++;
    try {
      const result = work();
      this.run("COMMIT");
      return result;
    } catch (error) {
      try {
        this.#sqlite.exec("ROLLBACK");
      } catch { /* SQLite has already rolled back, as it does on a full disk. */ }
      throw error;
    } finally {
      this.#depth--;
    }
  }

  /** Gives the space of deleted rows back to the disk. */
  compact(): void {
    this.exec("VACUUM");
  }

  [Symbol.dispose](): void {
    if (!this.#closed) this.#sqlite.close();
    this.#closed = true;
  }

  #prepare(sql: string): StatementSync {
    let statement = this.#statements.get(sql);
    if (!statement) this.#statements.set(sql, statement = this.#sqlite.prepare(sql));
    return statement;
  }

  #guarded<T>(work: () => T): T {
    if (this.#damage) throw this.#damage;
    try {
      return work();
    } catch (error) {
      const cause = messageOf(error);
      if (DAMAGED.test(cause)) throw this.#damage = new DamagedError(this.#setAside());
      const remedy = /full|I\/O/.test(cause) ? " Free some disk space, then resume the session." : "";
      throw new UserError(`Cannot use ${this.path}: ${cause}.${remedy}`, 1);
    }
  }

  /** The log is copied before closing, which may delete it. */
  #setAside(): string {
    const aside = `${this.path}.damaged-${new Date().toISOString().replace(/\D/g, "")}`;
    if (lstatOrNull(`${this.path}-wal`)) Deno.copyFileSync(`${this.path}-wal`, `${aside}-wal`);
    this[Symbol.dispose]();
    Deno.renameSync(this.path, aside);
    for (const part of ["-wal", "-shm"]) if (lstatOrNull(this.path + part)) Deno.removeSync(this.path + part);
    return `${this.path} is damaged. It was kept as ${aside}, and Hubble starts a new one.`;
  }
}

export class DamagedError extends UserError {
  constructor(message: string) {
    super(message, 1);
  }
}

/** Opens or creates a database. `migrations[n]` takes it from schema version `n` to `n + 1`. */
export function openDatabase(path: string, migrations: string[]): Database {
  try {
    return openOnce(path, migrations);
  } catch (error) {
    if (!(error instanceof DamagedError)) throw error;
    printError(`warning: ${error.message}`);
    return openOnce(path, migrations);
  }
}

function openOnce(path: string, migrations: string[]): Database {
  const db = connect(path);
  const version = () => db.get<{ user_version: number }>("PRAGMA user_version")!.user_version;
  try {
    db.exec("PRAGMA busy_timeout = 30000");
    const found = version();
    if (found > migrations.length) {
      throw new UserError(
        `${path} was written by a newer Hubble (schema ${found}; this one reads up to ${migrations.length}). ` +
          "It was left untouched. Update Hubble, or set HUBBLE_HOME to another folder.",
      );
    }
    chooseJournal(db);
    if (found < migrations.length) {
      db.transaction(() => {
        for (const migration of migrations.slice(version())) db.exec(migration);
        db.exec(`PRAGMA user_version = ${migrations.length}`);
      });
    }
    return db;
  } catch (error) {
    db[Symbol.dispose]();
    throw error;
  }
}

function connect(path: string): Database {
  try {
    if (path !== IN_MEMORY && !lstatOrNull(path)) {
      Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      Deno.openSync(path, { write: true, create: true, mode: 0o600 }).close();
    }
    return new Database(path);
  } catch (error) {
    throw new UserError(`Cannot open ${path}: ${messageOf(error)}. Set HUBBLE_HOME to a folder that you can write.`);
  }
}

/** WAL needs memory shared between processes, and corrupts on network and virtual-machine file systems. */
function chooseJournal(db: Database): void {
  if (NO_SHARED_MEMORY.test(fileSystemOf(db.path))) return db.exec("PRAGMA journal_mode = TRUNCATE");
  // Changing the mode ignores the busy timeout, so processes that create the file together take turns here.
  for (const deadline = Date.now() + 10_000;;) {
    try {
      return db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
    } catch (error) {
      if (!messageOf(error).includes("locked") || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}

function fileSystemOf(path: string): string {
  if (Deno.build.os !== "linux" || path === IN_MEMORY) return "";
  const mounts = Deno.readTextFileSync("/proc/self/mounts").split("\n").map((line) => line.split(" "));
  const holding = mounts.filter(([, point]) => point && isInside(path, point.replaceAll("\\040", " ")));
  return holding.sort((a, b) => a[1]!.length - b[1]!.length).at(-1)?.[2] ?? "";
}
