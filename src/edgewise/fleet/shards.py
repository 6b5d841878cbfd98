"""The parts of some repositories in one set of files, as a query pays for each file that it opens."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from edgewise.fleet.manifest import Part
from edgewise.fleet.store import Store, key_of
from edgewise.fleet.tables import SHARD_TABLES, UNLINKED_TABLES, connected, table_in, write_tables

_REPOSITORIES_IN_A_SHARD = 32

# A server may name a declaration that its own repository publishes under another id.
_EDGES = """SELECT e.* EXCLUDE (place) REPLACE (coalesce(m.published, e.target) AS target)
    FROM (SELECT *, row_number() OVER () AS place FROM {edges}) e LEFT JOIN {merged} m
    ON e.resolution = 'type_resolved' AND m.id = e.target ORDER BY place"""


class Shard(NamedTuple):
    """The keys of its own parts, and of those that their edges may lead into."""

    key: str
    parts: list[str]
    reached: list[str]


def shards_of(parts: Mapping[str, Part]) -> list[Shard]:
    """A repository's name decides its shard, so an update rewrites few. Their number doubles as the store grows."""
    count = 1 << (max(0, len(parts) - 1) // _REPOSITORIES_IN_A_SHARD).bit_length()
    members = defaultdict(list)
    for name in sorted(parts):
        members[zlib.crc32(name.encode()) % count].append(name)
    return [_shard(names, parts) for _, names in sorted(members.items())]


def _shard(names: list[str], parts: Mapping[str, Part]) -> Shard:
    reached = sorted({other for name in names for other in (name, *parts[name].beside) if other in parts})
    key = key_of([(name, parts[name].rows) for name in names])
    return Shard(key, [parts[name].key for name in names], [parts[name].key for name in reached])


def write_shard(store: Store, scratch: Path, shard: Shard) -> None:
    def of(keys: Iterable[str], table: str) -> str:
        return table_in(store, (f"parts/{key}" for key in keys), table)

    queries = {table: f"FROM {of(shard.parts, table)}" for table in (*SHARD_TABLES, *UNLINKED_TABLES)}
    queries["edge_rows"] = _EDGES.format(edges=of(shard.parts, "edge_rows"), merged=of(shard.reached, "merged_rows"))
    with connected(scratch) as connection:
        write_tables(connection, store, f"shards/{shard.key}", queries, scratch)
    store.write(f"shards/{shard.key}/done", b"")
