"""The second task for a repository: index it beside what it borrows, and keep its own rows."""

import contextlib
import functools
from array import array
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import duckdb
import msgspec

from edgewise.binding.project import lookup_code
from edgewise.fleet.archive import Archive
from edgewise.fleet.facts import read_facts
from edgewise.fleet.joint import JointTree
from edgewise.fleet.manifest import Entry, Part
from edgewise.fleet.planning import Borrowing
from edgewise.fleet.store import Store, key_of
from edgewise.fleet.tables import connected, create_table, write_tables
from edgewise.indexing.snapshot import Snapshot
from edgewise.store.cache import Cache
from edgewise.store.codes import packed_codes
from edgewise.store.database import attach, quoted
from edgewise.store.directory import Pointer

# A request that no route took has its method and URL for a target.
_IS_REQUEST = r"kind = 'dispatch' AND outcome != 'resolved' AND regexp_matches(coalesce(target, ''), '^[A-Z*]+ ')"
_DOUBTED = """(SELECT e.*, d.doubt, d.most FROM own.edge_rows e
    LEFT JOIN doubts d ON e.outcome IN ('resolved', 'ambiguous') AND d.file = split_part(e.target, '::', 1))"""
_QUERIES = {
    "file_rows": "FROM own.file_rows ORDER BY ALL",
    "skipped_rows": "FROM own.skipped_rows WHERE starts_with(path, getvariable('folder')) ORDER BY ALL",
    "other_rows": "FROM others ORDER BY ALL",
    "symbol_rows": 'FROM own.symbol_rows ORDER BY path, line, "column", id',
    "shadow_rows": "FROM own.shadow_rows ORDER BY ALL",
    "route_rows": "FROM own.route_rows ORDER BY ALL",
    "merged_rows": "FROM merged ORDER BY ALL",
    "request_rows": f"FROM own.edge_rows WHERE {_IS_REQUEST} ORDER BY ALL",
    "edge_rows": f"""SELECT * EXCLUDE (doubt, most) REPLACE (
            least(confidence, most) AS confidence, coalesce(doubt, evidence) AS evidence
        ) FROM {_DOUBTED} WHERE NOT ({_IS_REQUEST})
        ORDER BY path, line, "column", kind, target, evidence, confidence""",
    "rival_rows": f"""SELECT e.* EXCLUDE (doubt, most) REPLACE (
            'ambiguous' AS outcome, least(confidence, r.most) AS confidence, doubt AS evidence
        ), r.rival FROM {_DOUBTED} e JOIN rivals r ON r.file = split_part(e.target, '::', 1) ORDER BY ALL""",
}


class Order(NamedTuple):
    """`entries` holds the repository's own, and those of all that it borrows from."""

    name: str
    entries: Mapping[str, Entry]
    borrowings: Sequence[Borrowing]
    layer: int

    @property
    def beside(self) -> dict[str, str]:
        return {name: entry.facts for name, entry in sorted(self.entries.items()) if name != self.name}

    @property
    def inputs(self) -> str:
        """A package's version counts only by the doubt that it raises."""
        own = self.entries[self.name]
        borrowed = [msgspec.structs.replace(each.package, version="") for each in self.borrowings]
        doubts = [(each.repository, each.doubt, each.most, each.rivals) for each in self.borrowings]
        return key_of(own.facts, self.layer, own.servers if self.layer == 2 else (), borrowed, doubts)


def make_part(store: Store, scratch: Path, order: Order, rebuild: bool) -> Part:
    """One that an interrupted update has left is taken as it is."""
    key = key_of(order.inputs, order.beside)
    left = None if rebuild else store.read(f"parts/{key}/part.json")
    if left and (part := msgspec.json.decode(left, type=Part)).is_settled:
        return part
    tree = _tree(store, scratch, order)
    snapshot = tree.index(order.layer)
    pointer = tree.directory.pointer()
    assert pointer is not None
    with connected(scratch) as connection, contextlib.closing(Cache(tree.directory.cache)) as cache:
        attach(connection, tree.directory.published(pointer).top, "own")
        _add_side_tables(connection, order.name, tree, snapshot, cache)
        rows = write_tables(connection, store, f"parts/{key}", _QUERIES, scratch)
        names = "SELECT name FROM own.edge_rows UNION SELECT name FROM own.symbol_rows WHERE kind = 'method'"
        named = (lookup_code("name", name) for (name,) in connection.execute(names).fetchall())
        store.write(f"parts/{key}/lookups", packed_codes([*cache.all_lookups(), *named]))
    part = _described(key, rows, pointer, snapshot, tree.root)
    part.inputs, part.beside = order.inputs, order.beside
    store.write(f"parts/{key}/borrowings.json", msgspec.json.encode(order.borrowings))
    store.write(f"parts/{key}/part.json", msgspec.json.encode(part))
    return part


def has_looked_up(store: Store, part: Part, codes: Collection[int]) -> bool:
    made = store.read(f"parts/{part.key}/lookups")
    return made is None or not set(codes).isdisjoint(array("I", made))


def borrowings_of(store: Store, part: Part) -> list[Borrowing]:
    return msgspec.json.decode(store.read(f"parts/{part.key}/borrowings.json") or b"[]", type=list[Borrowing])


def _tree(store: Store, scratch: Path, order: Order) -> JointTree:
    tree = JointTree(scratch)
    for name in (order.name, *order.beside):
        entry = order.entries[name]
        facts = read_facts(store, entry.facts)
        with contextlib.closing(Archive(store, entry.sources)) as archive:
            if name == order.name:
                tree.add_user(name, archive, facts)
            for borrowing in order.borrowings:
                if borrowing.repository == name:
                    tree.add_package(borrowing, archive, facts)
    return tree


def _add_side_tables(
    connection: duckdb.DuckDBPyConnection, name: str, tree: JointTree, snapshot: Snapshot, cache: Cache
) -> None:
    add = functools.partial(create_table, connection)
    connection.execute(f"SET VARIABLE folder = {quoted(f'{name}/')}")
    lenders, own = tree.lenders.items(), snapshot.listing.files.keys() - tree.lenders.keys()
    add("doubts", "file VARCHAR, doubt VARCHAR, most DOUBLE", [(p, b.doubt, b.most) for p, b in lenders if b.doubt])
    add("rivals", "file VARCHAR, rival VARCHAR, most DOUBLE", [(p, *each) for p, b in lenders for each in b.rivals])
    add("others", "path VARCHAR", zip(snapshot.listing.others))
    add("merged", "id VARCHAR, published VARCHAR", [pair for path in own for pair in cache.merged(path).items()])


def _described(key: str, rows: str, pointer: Pointer, snapshot: Snapshot, root: Path) -> Part:
    """A server that is there and yet left sites pending has failed, and may not the next time."""
    tally, groups = pointer.tally, pointer.tally["groups"]
    has_failed = all(snapshot.programs.values()) and any(pending for *_, pending in groups)
    warnings = [warning.replace(f"{root}/", "") for warning in (*pointer.warnings, *pointer.gaps)]
    edges = sum(count for _, _, count, _ in groups)
    return Part(key, rows, tally["files"], tally["symbols"], edges, warnings, not (has_failed or tally["interrupted"]))
