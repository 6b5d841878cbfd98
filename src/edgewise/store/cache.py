"""The writer's notes on each file: facts, bindings, lookups and the servers' answers.

They are kept in SQLite because workers read single entries while the run writes others. Queries never read them.
The cache is not part of the format: other code, or any damage, empties it, and the next run fills it again.
"""

import contextlib
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, cast

import msgspec
from zlib_ng import zlib_ng

from edgewise.binding.project import lookup_code
from edgewise.binding.sites import Bound
from edgewise.binding.wiring import Wiring
from edgewise.languages.catalog import specs
from edgewise.store.codes import CODE_TABLES, CodeIndex, packed_codes
from edgewise.store.records import (
    Answers,
    Earlier,
    Extracted,
    FileState,
    Linked,
    Version,
    decoder,
    name_of,
    pack,
    unpack,
)
from edgewise.syntax.facts import Definition, path_of

_VERSION = """data, hidden, definitions, bound FROM files
    LEFT JOIN texts t ON t.file = number LEFT JOIN facts f ON f.file = number LEFT JOIN bindings b ON b.file = number"""

_WRITER_KILOBYTES, _READER_KILOBYTES = 131_072, 4096

MINIFIED = "minified"
DAMAGE = (sqlite3.DatabaseError, cast(type[Exception], zlib_ng.error), msgspec.DecodeError)

Flag = Literal["unbound", "unasked", "unpublished", "interruptions", "irregular", "skipped", "unbindable"]


class Cache:
    """Changes count only once `commit` is called, so a run that is killed leaves a state that the next can finish."""

    def __init__(self, path: Path, *, writable: bool = False) -> None:
        self._db = sqlite3.connect(path, timeout=60, check_same_thread=False)
        self._lookups = CodeIndex(self._db, "lookups")
        self._words = CodeIndex(self._db, "words")
        self._targets = CodeIndex(self._db, "targets")
        try:
            self._db.execute("PRAGMA trusted_schema = OFF")
            self._db.execute(f"PRAGMA cache_size = -{_WRITER_KILOBYTES if writable else _READER_KILOBYTES}")
            if writable:
                tables = Path(__file__).with_suffix(".sql").read_text(encoding="utf-8") + CODE_TABLES
                self._db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; BEGIN; {tables} END;")
        except BaseException:
            self._db.close()
            raise

    def commit(self) -> None:
        for index in (self._lookups, self._words, self._targets):
            index.flush()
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

    def is_empty(self) -> bool:
        return not self._db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]

    def copy_to(self, path: Path) -> None:
        """Copy what is committed, even while another process writes."""
        with contextlib.closing(sqlite3.connect(path)) as copy:
            self._db.backup(copy)

    def note(self, key: str, kind: Any = Any) -> Any:
        row = self._db.execute("SELECT value FROM notes WHERE key = ?", (key,)).fetchone()
        return unpack(row[0], kind) if row else None

    def set_note(self, key: str, value: object) -> bool:
        """Returns whether the note changed."""
        upsert = "INSERT INTO notes VALUES (:k, :v) ON CONFLICT (key) DO UPDATE SET value = :v WHERE value != :v"
        return self._db.execute(upsert, {"k": key, "v": pack(value)}).rowcount > 0

    # Files

    def file(self, path: str) -> FileState | None:
        row = self._db.execute("SELECT * FROM files WHERE path = ?", (path,)).fetchone()
        return FileState(*row) if row else None

    def files(self, having: Flag | None = None) -> dict[str, FileState]:
        """All files by path, or those that have a flag set."""
        condition = f"{having} != 0" if having else "true"
        rows = self._db.execute(f"SELECT * FROM files WHERE {condition}").fetchall()
        return {row[0]: FileState(*row) for row in sorted(rows)}

    def paths_with(self, flag: Flag) -> list[str]:
        return [path for (path,) in self._db.execute(f"SELECT path FROM files WHERE {flag} != 0")]

    def stamps(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT path, stamp FROM files"))

    def line_counts(self) -> dict[str, int]:
        return dict(self._db.execute("SELECT path, lines FROM files"))

    def contents(self, family: str) -> dict[str, bytes]:
        return dict(self._db.execute("SELECT path, content FROM files WHERE family = ? AND skipped IS NULL", (family,)))

    def count(self, family: str) -> int:
        return int(self._db.execute("SELECT count(*) FROM files WHERE family = ?", (family,)).fetchone()[0])

    def paths(self, family: str) -> list[str]:
        query = "SELECT path FROM files WHERE family = ? AND skipped IS NULL ORDER BY path"
        return [path for (path,) in self._db.execute(query, (family,))]

    def mark(self, paths: Iterable[str], **values: object) -> None:
        update = f"UPDATE files SET {', '.join(f'{name} = ?' for name in values)} WHERE path = ?"
        self._db.executemany(update, ((*values.values(), path) for path in paths))

    def unwired(self) -> set[str]:
        """The files that were parsed, bound otherwise or removed since `forget_unwired`."""
        return {path for (path,) in self._db.execute("SELECT path FROM chores WHERE chore = 'wire'")}

    def forget_unwired(self) -> None:
        self._take("wire")

    def take_removed(self) -> set[str]:
        """The files that were removed since this was last called and committed."""
        return self._take("unpublish")

    def _take(self, chore: str) -> set[str]:
        return {path for (path,) in self._db.execute("DELETE FROM chores WHERE chore = ? RETURNING path", (chore,))}

    def _add_chore(self, chore: str, path: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO chores VALUES (?, ?)", (chore, path))

    # Facts

    def put_facts(self, path: str, family: str, stamp: str, facts: Extracted, old: FileState | None) -> set[int]:
        """Store a file's new facts. Returns the lookups whose result is no longer the same."""
        cursor = self._db.execute(
            "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 1, 1, NULL, 0, 0, ?)",
            (
                *(path, family, facts.language, stamp, facts.content, facts.lines, facts.irregular, facts.skipped),
                *(facts.error_line, facts.interface_digest, not facts.skipped, old and old.number),
            ),
        )
        number = cursor.lastrowid or 0
        changed = self._replace_postings(family, number, facts.postings)
        self._db.execute(
            "INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?, ?, ?)",
            (number, pack(list(facts.postings)), facts.hidden, facts.interface, facts.definitions, facts.body),
        )
        self._add_chore("wire", path)
        if old and facts.skipped:
            self._forget(number)
        elif old:
            self._db.execute("DELETE FROM texts WHERE file = ?", (number,))
        if old is None or bool(old.skipped) != bool(facts.skipped):
            return changed | _presence(path)
        if old.interface == facts.interface_digest:
            return changed
        if facts.changed_declarations is None:
            return changed | _presence(path)
        declarations = {lookup_code("declaration", f"{path}::{key}") for key in facts.changed_declarations}
        return changed | declarations | {lookup_code("interface", path)}

    def remove(self, state: FileState) -> set[int]:
        """Forget a file. Returns the lookups whose result is no longer the same."""
        changed = self._replace_postings(state.family, state.number, {})
        self._forget(state.number)
        self._db.execute("DELETE FROM facts WHERE file = ?", (state.number,))
        self._db.execute("DELETE FROM files WHERE number = ?", (state.number,))
        self._add_chore("wire", state.path)
        self._add_chore("unpublish", state.path)
        return changed | _presence(state.path)

    def _forget(self, number: int) -> None:
        for table in ("bindings", "answers", "answer_counts", "wirings", "texts"):
            self._db.execute(f"DELETE FROM {table} WHERE file = ?", (number,))
        for index in (self._lookups, self._words, self._targets):
            index.put(number, b"")

    def _replace_postings(self, family: str, number: int, postings: dict[str, bytes]) -> set[int]:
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
        query = "SELECT path, value FROM postings p JOIN files ON number = file WHERE p.family = ? AND key = ?"
        rows = [row for each in kin_of(family) for row in self._db.execute(query, (each, key))]
        return [(path, decoder(kind).decode(value)) for path, value in sorted(rows)]

    def interface(self, path: str, kind: Any) -> Any:
        return unpack(self._cell("facts", "interface", path) or b"", kind)

    def body(self, path: str, kind: Any) -> Any:
        return unpack(self._cell("facts", "body", path) or b"", kind)

    def definitions(self, path: str) -> list[Definition]:
        data = self._cell("facts", "definitions", path)
        return unpack(data, list[Definition]) if data else []

    # Bindings

    def bound(self, path: str) -> Bound:
        data = self._cell("bindings", "bound", path)
        return unpack(data, Bound) if data else Bound([])

    def merged(self, path: str) -> dict[str, str]:
        data = self._cell("bindings", "merged", path)
        return unpack(data) if data else {}

    def qualifier(self, path: str) -> str:
        return self._cell("bindings", "qualifier", path) or ""

    def put_binding(self, state: FileState, linked: Linked, is_answered: bool) -> None:
        """Store a file's new binding. `is_answered` says that its family has answers, which may now be out of date."""
        self._lookups.put(state.number, linked.lookups)
        self.mark([state.path], unbound=False)
        new = linked.imports, linked.qualifier, pack(linked.merged), linked.bound
        query = "SELECT imports, qualifier, merged, bound FROM bindings WHERE file = ?"
        old = self._db.execute(query, (state.number,)).fetchone()
        if old == new:
            return
        if is_answered:
            self.keep_earlier(state.path, state.family)
        self._db.execute("INSERT OR REPLACE INTO bindings VALUES (?, ?, ?, ?, ?)", (state.number, *new))
        self.mark([state.path], unasked=True, unpublished=True)
        self._add_chore("wire", state.path)
        if old and old[1] and linked.qualifier and old[1] != linked.qualifier:
            self.republish_users(state.family, state.path)
        elif old and is_answered and old[2] != new[2]:
            self.mark(self.answered_from(state.family, [state.path]), unpublished=True)

    def republish_users(self, family: str, path: str) -> None:
        """For a file whose symbols have other qualified names now, which the rows of what they decorate spell."""
        self.mark(self.importers(family, [path]) | self.answered_from(family, [path]), unpublished=True)

    def dependents(self, family: str, lookups: Iterable[int]) -> set[str]:
        """The files that made any of these lookups."""
        return self._paths_of(family, self._lookups.holders(lookups))

    def all_lookups(self) -> set[int]:
        return self._lookups.all()

    def importers(self, family: str, paths: Iterable[str], most: float = float("inf")) -> set[str]:
        """These files, and all that import them however indirectly. The search stops once it has more than `most`."""
        reached = set(paths)
        newest = set(reached)
        while newest and len(reached) <= most:
            newest = self.dependents(family, (lookup_code("import", path) for path in newest)) - reached
            reached |= newest
        return reached

    def wiring(self, path: str) -> Wiring:
        data = self._cell("wirings", "wiring", path)
        return unpack(data, Wiring) if data else Wiring()

    def put_wiring(self, path: str, wiring: Wiring) -> None:
        """Store what frameworks add to an indexed file. An empty wiring deletes the one that is there."""
        data = None if wiring == Wiring() else pack(wiring)
        if data == self._cell("wirings", "wiring", path):
            return
        self._db.execute("DELETE FROM wirings WHERE file = (SELECT number FROM files WHERE path = ?)", (path,))
        if data:
            self._db.execute("INSERT INTO wirings SELECT number, ? FROM files WHERE path = ?", (data, path))
        self.mark([path], unpublished=True)

    def wired(self) -> list[str]:
        """The files that have a wiring."""
        query = "SELECT path FROM wirings JOIN files ON number = file ORDER BY path"
        return [path for (path,) in self._db.execute(query)]

    # Answers

    def answered_families(self) -> set[str]:
        """Those with answers, and their kin."""
        query = "SELECT DISTINCT family FROM answer_counts JOIN files ON number = file"
        return {each for (family,) in self._db.execute(query) for each in kin_of(family)}

    def answered_from(self, family: str, paths: Iterable[str]) -> set[str]:
        """The files with an answer that points into one of these, as a server's own index may without an import."""
        return self._paths_of(family, self._targets.holders(lookup_code("file", path) for path in paths))

    def answer_counts(self, family: str) -> tuple[int, int]:
        """How many places a server has answered for, and for how many of them it knew nothing."""
        query = "SELECT total(asked), total(empty) FROM answer_counts JOIN files ON number = file WHERE family = ?"
        asked, empty = self._db.execute(query, (family,)).fetchone()
        return int(asked), int(empty)

    def answers(self, path: str) -> tuple[Answers, Answers]:
        """A file's current answers, and the outdated ones, which stand in until the server is asked again."""
        query = "SELECT current, outdated FROM answers JOIN files ON number = file WHERE path = ?"
        row = self._db.execute(query, (path,)).fetchone()
        return (unpack(row[0], Answers), unpack(row[1], Answers)) if row else ({}, {})

    def put_answers(self, path: str, current: Answers, outdated: Answers) -> None:
        [(number,)] = self._db.execute("SELECT number FROM files WHERE path = ?", (path,))
        self._db.execute("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", (number, pack(current), pack(outdated)))
        asked = [answer for answer in current.values() if not answer.spared]
        counts = number, len(asked), sum(answer.is_empty for answer in asked)
        self._db.execute("INSERT OR REPLACE INTO answer_counts VALUES (?, ?, ?)", counts)
        targets = {target for each in (current, outdated) for answer in each.values() for target in answer.targets}
        files = [lookup_code("file", each) for each in set(map(path_of, targets))]
        self._targets.put(number, packed_codes([*files, *(lookup_code("name", name_of(each)) for each in targets)]))

    def forget_answers(self, paths: Collection[str]) -> None:
        for table in ("answers", "answer_counts"):
            delete = f"DELETE FROM {table} WHERE file = (SELECT number FROM files WHERE path = ?)"
            self._db.executemany(delete, zip(paths))
        self.mark(paths, unasked=True, unpublished=True)

    def outdate_answers(self, paths: Iterable[str]) -> None:
        for path in paths:
            current, outdated = self.answers(path)
            if current or outdated:
                self.put_answers(path, {}, outdated | current)
                self.mark([path], unasked=True, unpublished=True)

    # The texts that answers are about

    def textless(self, family: str) -> list[FileState]:
        query = "SELECT * FROM files WHERE family = ? AND skipped IS NULL AND NOT has_text"
        return [FileState(*row) for row in self._db.execute(query, (family,)).fetchall()]

    def put_text(self, state: FileState, data: bytes, words: Iterable[bytes]) -> None:
        self._db.execute("INSERT OR REPLACE INTO texts VALUES (?, ?)", (state.number, zlib_ng.compress(data, 1)))
        self.mark([state.path], has_text=True)
        self._words.put(state.number, packed_codes(map(zlib_ng.crc32, words)))

    def mentioning(self, family: str, names: Collection[str]) -> set[str]:
        """The files that have one of these words, or a site that is bound to such a name under another."""
        codes = [lookup_code("name", name) for name in names]
        spelling = self._words.holders(zlib_ng.crc32(name.encode()) for name in names)
        return self._paths_of(family, spelling | self._lookups.holders(codes) | self._targets.holders(codes))

    def version(self, path: str) -> Version | None:
        return _version(self._db.execute(f"SELECT {_VERSION} WHERE path = ?", (path,)).fetchone())

    def keep_earlier(self, path: str, family: str) -> None:
        """Call before a file is changed, added or removed. The first call since `take_earlier` counts."""
        insert = f"INSERT OR IGNORE INTO earlier SELECT path, family, content, imports, {_VERSION} WHERE path = ?"
        self._db.execute(insert, (path,))
        self._db.execute("INSERT OR IGNORE INTO earlier (path, family) VALUES (?, ?)", (path, family))

    def earlier_paths(self) -> dict[str, list[str]]:
        """By family, the files for which `take_earlier` has something."""
        paths: dict[str, list[str]] = {}
        for family, path in self._db.execute("SELECT family, path FROM earlier ORDER BY path"):
            paths.setdefault(family, []).append(path)
        return paths

    def take_earlier(self, path: str) -> Earlier:
        delete = "DELETE FROM earlier WHERE path = ? RETURNING content, imports, data, hidden, definitions, bound"
        [(content, imports, *version)] = self._db.execute(delete, (path,)).fetchall()
        now = self.file(path)
        is_edited = now is None or now.content != content
        return Earlier(path, is_edited, imports != self._cell("bindings", "imports", path), _version(version))

    def _paths_of(self, family: str, numbers: Iterable[int]) -> set[str]:
        query, kin = "SELECT path, family FROM files WHERE number = ?", kin_of(family)
        return {path for number in numbers for path, own in self._db.execute(query, (number,)) if own in kin}

    def _cell(self, table: str, column: str, path: str) -> Any:
        query = f"SELECT t.{column} FROM {table} t JOIN files ON number = file WHERE path = ?"
        row = self._db.execute(query, (path,)).fetchone()
        return row[0] if row else None


def kin_of(family: str) -> tuple[str, ...]:
    """A family, and those whose symbols it can name, as Kotlin can Java's. They see each other."""
    return family, *specs()[family].sees


def _version(blobs: list[bytes] | None) -> Version | None:
    if not blobs or not all(blobs):
        return None
    data, hidden, definitions, bound = blobs
    spans = unpack(hidden, list[tuple[int, int]])
    return Version(zlib_ng.decompress(data), spans, unpack(definitions, list[Definition]), unpack(bound, Bound))


def _presence(path: str) -> set[int]:
    """The lookups that change when a file comes or goes."""
    folder = path.rpartition("/")[0]
    return {lookup_code("exists", path), lookup_code("folder", folder), lookup_code("interface", path)}
