"""The writer's notes on each file: facts, bindings, lookups and the servers' answers.

They are kept in SQLite because workers read single entries while the run writes others. Queries never read them.
The cache is not part of the format: other code, or any damage, empties it, and the next run fills it again.
"""

import contextlib
import sqlite3
import zlib
from array import array
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from edgewise.binding.project import lookup_code
from edgewise.binding.sites import Bound
from edgewise.binding.wiring import Wiring
from edgewise.syntax.facts import Definition, path_of

_SCHEMA = """
CREATE TABLE IF NOT EXISTS notes (key TEXT PRIMARY KEY, value BLOB) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS files (
    path TEXT UNIQUE, family TEXT, language TEXT, stamp TEXT, content BLOB, lines INT, irregular INT,
    skipped TEXT, error_line INT, interface BLOB, surface BLOB, unbound INT, unasked INT, unpublished INT,
    unbindable TEXT, number INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS facts (file INTEGER PRIMARY KEY, interface BLOB, definitions BLOB, body BLOB, postings BLOB);
CREATE TABLE IF NOT EXISTS postings (
    family TEXT, key TEXT, file INT, value BLOB, PRIMARY KEY (family, key, file)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS links (file INTEGER PRIMARY KEY, lookups BLOB, imports BLOB, merged BLOB);
CREATE TABLE IF NOT EXISTS bindings (file INTEGER PRIMARY KEY, bound BLOB);
CREATE TABLE IF NOT EXISTS answers (file INTEGER PRIMARY KEY, current BLOB, outdated BLOB);
CREATE TABLE IF NOT EXISTS wirings (file INTEGER PRIMARY KEY, wiring BLOB);
CREATE TABLE IF NOT EXISTS unwired (path TEXT PRIMARY KEY) WITHOUT ROWID;
"""


MINIFIED = "minified"


class FileState(NamedTuple):
    """`content`, `interface` and `surface` are digests. The three flags name the work that is left.

    `skipped` is why the file has no facts, and `unbindable` why it has symbols but no edges.
    """

    path: str
    family: str
    language: str
    stamp: str
    content: bytes
    lines: int
    irregular: bool
    skipped: str | None
    error_line: int | None
    interface: bytes
    surface: bytes
    unbound: bool
    unasked: bool
    unpublished: bool
    unbindable: str | None
    number: int


class Extracted(Struct, array_like=True):
    """A file's facts, packed by the worker that made them. `skipped` is the reason if there are none."""

    language: str
    content: bytes = b""
    skipped: str | None = None
    lines: int = 0
    irregular: bool = False
    error_line: int | None = None
    interface_digest: bytes = b""
    surface: bytes = b""
    interface: bytes = b""
    definitions: bytes = b""
    body: bytes = b""
    postings: dict[str, bytes] = {}


class Linked(Struct, array_like=True):
    """A file's binding, packed by the worker that made it."""

    bound: bytes
    lookups: bytes
    imports: list[str]
    merged: dict[str, str]


class ServerAnswer(Struct, array_like=True, frozen=True, gc=False):
    """What a server named for a site: project symbols, something outside, a value that is no target, or nothing.

    `by` names the server that gave a second opinion, if one was asked.
    """

    targets: tuple[str, ...] = ()
    outside: bool = False
    value: bool = False
    by: str = ""


Answers = dict[tuple[int, int], ServerAnswer]


def pack(value: object) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(value), 1)


@cache
def _decoder(kind: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(kind)


def unpack(data: bytes, kind: Any = Any) -> Any:
    return _decoder(kind).decode(zlib.decompress(data))


DAMAGE = (sqlite3.DatabaseError, zlib.error, msgspec.DecodeError)


class Cache:
    """Changes count only once `commit` is called, so a run that is killed leaves a state that the next can finish."""

    def __init__(self, path: Path, *, writable: bool = False) -> None:
        self._db = sqlite3.connect(path, timeout=60, check_same_thread=False)
        try:
            self._db.execute("PRAGMA trusted_schema = OFF")
            if writable:
                self._db.execute("PRAGMA cache_size = -131072")
                self._db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; BEGIN; {_SCHEMA} END;")
        except BaseException:
            self._db.close()
            raise

    def commit(self) -> None:
        self._db.commit()

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """Many reads under one lock."""
        self._db.execute("BEGIN")
        try:
            yield
        finally:
            self._db.rollback()

    def close(self) -> None:
        self._db.close()

    def note(self, key: str, kind: Any = Any) -> Any:
        row = self._db.execute("SELECT value FROM notes WHERE key = ?", (key,)).fetchone()
        return unpack(row[0], kind) if row else None

    def set_note(self, key: str, value: object) -> bool:
        """Returns whether the note changed."""
        upsert = "INSERT INTO notes VALUES (:k, :v) ON CONFLICT (key) DO UPDATE SET value = :v WHERE value != :v"
        return self._db.execute(upsert, {"k": key, "v": pack(value)}).rowcount > 0

    def files(self) -> dict[str, FileState]:
        return {row[0]: FileState(*row) for row in self._db.execute("SELECT * FROM files ORDER BY path")}

    def paths(self, family: str) -> list[str]:
        query = "SELECT path FROM files WHERE family = ? AND skipped IS NULL ORDER BY path"
        return [path for (path,) in self._db.execute(query, (family,))]

    def mark(self, paths: Iterable[str], **values: object) -> None:
        update = f"UPDATE files SET {', '.join(f'{name} = ?' for name in values)} WHERE path = ?"
        self._db.executemany(update, ((*values.values(), path) for path in paths))

    def put_facts(self, path: str, family: str, stamp: str, facts: Extracted, old: FileState | None) -> set[int]:
        """Store a file's new facts. Returns the lookups whose result is no longer the same."""
        number = self._db.execute(
            "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1, 1, NULL, ?)",
            (
                *(path, family, facts.language, stamp, facts.content, facts.lines, facts.irregular, facts.skipped),
                *(facts.error_line, facts.interface_digest, facts.surface, not facts.skipped, old and old.number),
            ),
        ).lastrowid
        changed = self._replace_postings(family, number, facts.postings)
        self._db.execute(
            "INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?, ?)",
            (number, facts.interface, facts.definitions, facts.body, pack(list(facts.postings))),
        )
        for table in ("answers", "bindings", "links", "wirings") if facts.skipped else ("answers",):
            self._db.execute(f"DELETE FROM {table} WHERE file = ?", (number,))
        self._unwire(path)
        if old is None or old.interface != facts.interface_digest:
            changed.add(lookup_code("interface", path))
        return changed | (_presence(path) if old is None or bool(old.skipped) != bool(facts.skipped) else set())

    def remove(self, state: FileState) -> set[int]:
        """Forget a file. Returns the lookups whose result is no longer the same."""
        changed = self._replace_postings(state.family, state.number, {})
        for table in ("facts", "links", "bindings", "answers", "wirings"):
            self._db.execute(f"DELETE FROM {table} WHERE file = ?", (state.number,))
        self._db.execute("DELETE FROM files WHERE number = ?", (state.number,))
        self._unwire(state.path)
        return changed | _presence(state.path) | {lookup_code("interface", state.path)}

    def _replace_postings(self, family: str, number: int | None, postings: dict[str, bytes]) -> set[int]:
        row = self._db.execute("SELECT postings FROM facts WHERE file = ?", (number,)).fetchone()
        where = "FROM postings WHERE family = ? AND key = ? AND file = ?"
        keys = unpack(row[0]) if row else ()
        old = {key: self._db.execute(f"SELECT value {where}", (family, key, number)).fetchone()[0] for key in keys}
        gone = old.keys() - postings.keys()
        new = [(family, key, number, value) for key, value in postings.items() if old.get(key) != value]
        self._db.executemany(f"DELETE {where}", ((family, key, number) for key in gone))
        self._db.executemany("INSERT OR REPLACE INTO postings VALUES (?, ?, ?, ?)", new)
        return {lookup_code("posting", key) for key in (*gone, *(entry[1] for entry in new))}

    def postings(self, family: str, key: str, kind: Any) -> list[tuple[str, Any]]:
        rows = self._db.execute(
            "SELECT path, value FROM postings p JOIN files ON number = file WHERE p.family = ? AND key = ?",
            (family, key),
        )
        return [(path, _decoder(kind).decode(value)) for path, value in sorted(rows)]

    def interface(self, path: str, kind: Any) -> Any:
        return unpack(self._blob("facts", "interface", path) or b"", kind)

    def body(self, path: str, kind: Any) -> Any:
        return unpack(self._blob("facts", "body", path) or b"", kind)

    def definitions(self, path: str) -> list[Definition]:
        data = self._blob("facts", "definitions", path)
        return unpack(data, list[Definition]) if data else []

    def bound(self, path: str) -> Bound:
        data = self._blob("bindings", "bound", path)
        return unpack(data, Bound) if data else Bound([])

    def merged(self, path: str) -> dict[str, str]:
        data = self._blob("links", "merged", path)
        return unpack(data) if data else {}

    def put_binding(self, state: FileState, linked: Linked) -> tuple[bool, bool]:
        """Store a file's new binding. Returns whether its imports, and whether its merged symbols, changed."""
        imports, merged = pack(linked.imports), pack(linked.merged)
        old = self._db.execute("SELECT imports, merged FROM links WHERE file = ?", (state.number,)).fetchone()
        self._db.execute(
            "INSERT OR REPLACE INTO links VALUES (?, ?, ?, ?)", (state.number, linked.lookups, imports, merged)
        )
        if self._blob("bindings", "bound", state.path) != linked.bound:
            self._db.execute("INSERT OR REPLACE INTO bindings VALUES (?, ?)", (state.number, linked.bound))
            self.mark([state.path], unasked=True, unpublished=True)
            self._unwire(state.path)
        self.mark([state.path], unbound=False)
        return bool(old) and old[0] != imports, old[1] != merged if old else bool(linked.merged)

    def wiring(self, path: str) -> Wiring:
        data = self._blob("wirings", "wiring", path)
        return unpack(data, Wiring) if data else Wiring()

    def put_wiring(self, path: str, wiring: Wiring) -> None:
        """Store what frameworks add to an indexed file. An empty wiring deletes the one that is there."""
        data = None if wiring == Wiring() else pack(wiring)
        if data == self._blob("wirings", "wiring", path):
            return
        self._db.execute("DELETE FROM wirings WHERE file = (SELECT number FROM files WHERE path = ?)", (path,))
        if data:
            self._db.execute("INSERT INTO wirings SELECT number, ? FROM files WHERE path = ?", (data, path))
        self.mark([path], unpublished=True)

    def wired(self) -> list[str]:
        """The files that have a wiring."""
        query = "SELECT path FROM wirings JOIN files ON number = file ORDER BY path"
        return [path for (path,) in self._db.execute(query)]

    def take_unwired(self) -> set[str]:
        """The files that were parsed, bound otherwise or removed since this was last called and committed."""
        return {path for (path,) in self._db.execute("DELETE FROM unwired RETURNING path")}

    def _unwire(self, path: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO unwired VALUES (?)", (path,))

    def lookers(self, family: str, lookups: set[int]) -> list[str]:
        """The files that made any of these lookups."""
        return [path for path, made in self._links("lookups", family) if not lookups.isdisjoint(array("I", made))]

    def importers(self, family: str, paths: Collection[str]) -> set[str]:
        """These files, and all that import them however indirectly."""
        direct: dict[str, list[str]] = {}
        for path, imports in self._links("imports", family):
            for imported in unpack(imports):
                direct.setdefault(imported, []).append(path)
        reached, waiting = set(paths), list(paths)
        while waiting:
            further = [path for path in direct.get(waiting.pop(), ()) if path not in reached]
            reached.update(further)
            waiting += further
        return reached

    def answered_families(self) -> set[str]:
        query = "SELECT DISTINCT family FROM files WHERE number IN (SELECT file FROM answers)"
        return {family for (family,) in self._db.execute(query)}

    def answered_from(self, family: str, paths: Collection[str]) -> set[str]:
        """The files with an answer that points into one of these, as a server's own index may without an import."""
        query = "SELECT path, current FROM answers JOIN files ON number = file WHERE family = ?"
        return {
            path
            for path, data in self._db.execute(query, (family,))
            if any(path_of(target) in paths for answer in unpack(data, Answers).values() for target in answer.targets)
        }

    def answers(self, path: str) -> tuple[Answers, Answers]:
        """A file's current answers, and the outdated ones, which stand in until the server is asked again."""
        query = "SELECT current, outdated FROM answers JOIN files ON number = file WHERE path = ?"
        row = self._db.execute(query, (path,)).fetchone()
        return (unpack(row[0], Answers), unpack(row[1], Answers)) if row else ({}, {})

    def put_answers(self, path: str, current: Answers, outdated: Answers) -> None:
        insert = "INSERT OR REPLACE INTO answers SELECT number, ?, ? FROM files WHERE path = ?"
        self._db.execute(insert, (pack(current), pack(outdated), path))

    def forget_answers(self, paths: Collection[str]) -> None:
        self._db.executemany("DELETE FROM answers WHERE file = (SELECT number FROM files WHERE path = ?)", zip(paths))
        self.mark(paths, unasked=True, unpublished=True)

    def outdate_answers(self, paths: Iterable[str]) -> None:
        for path in paths:
            current, outdated = self.answers(path)
            if current or outdated:
                self.put_answers(path, {}, outdated | current)
                self.mark([path], unasked=True, unpublished=True)

    def _links(self, column: str, family: str) -> Iterator[tuple[str, bytes]]:
        query = f"SELECT path, {column} FROM links JOIN files ON number = file WHERE family = ?"
        return self._db.execute(query, (family,))

    def _blob(self, table: str, column: str, path: str) -> bytes | None:
        query = f"SELECT t.{column} FROM {table} t JOIN files ON number = file WHERE path = ?"
        row = self._db.execute(query, (path,)).fetchone()
        return row[0] if row else None


def _presence(path: str) -> set[int]:
    return {lookup_code("exists", path), lookup_code("folder", path.rpartition("/")[0])}
