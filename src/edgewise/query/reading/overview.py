"""A project at a glance."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from edgewise.model import SURE
from edgewise.query.hierarchy import Tests, closure
from edgewise.query.reader import Reader, checked_limit
from edgewise.query.reading.records import Hub, Overview, Package
from edgewise.query.usage.relations import awaiting

_MOST_OF_ONE_PACKAGE = 0.5


def overview(reader: Reader, scope: str, limit: int | None) -> Overview:
    """`scope` is a condition on `path`."""
    most, whole = checked_limit(limit), reader.kept(_whole, scope)
    return Overview(
        **reader.common(whole.results, limit, whole.warnings),
        languages=dict(whole.languages),
        packages=whole.packages[:most],
        cycles=whole.cycles[:most],
        entry_points=whole.entry_points[:most],
        totals=dict(whole.totals),
    )


def _whole(reader: Reader, scope: str) -> Overview:
    tests = reader.kept(Tests)
    languages = reader.rows(f"SELECT language, count(*) FROM file_rows WHERE {scope} GROUP BY 1 ORDER BY 2 DESC, 1")
    sizes: dict[str, int] = dict(reader.rows(f"SELECT path, count(*) FROM symbol_rows WHERE {scope} GROUP BY 1"))
    package_of = _packages({path: 0 if tests.holds(path) else size for path, size in sizes.items()})
    uses = reader.rows(
        f"""SELECT DISTINCT path, line, "column", source, target, target_path, kind = 'import' FROM edges
        WHERE confidence >= {SURE} AND target_path != path AND kind NOT IN ('dispatch', 'implements', 'overrides')"""
    )
    depends_on: dict[str, Counter[str]] = defaultdict(Counter)
    files, users = defaultdict(set), defaultdict(set)
    for path, _, _, source, target, target_path, imports in uses:
        if target_path in sizes and not tests.holds(source):
            if path in sizes and package_of[path] != package_of[target_path]:
                depends_on[package_of[path]][package_of[target_path]] += 1
            if not imports and target != target_path:
                files[target].add(path)
                users[target].add(source)
    kinds: dict[str, str] = dict(reader.rows(f"SELECT id, kind FROM symbol_rows WHERE {scope}"))
    hubs = [Hub(each, kinds[each], len(files[each]), len(users[each])) for each in files]
    hubs.sort(key=lambda hub: (-hub.files, -hub.users, hub.id))
    members = defaultdict(list)
    for path, package in package_of.items():
        members[package].append(sizes[path])
    packages = [
        Package(name, len(own), sum(own), dict(sorted(depends_on[name].items(), key=lambda item: (-item[1], item[0]))))
        for name, own in sorted(members.items(), key=lambda item: (-sum(item[1]), item[0]))
    ]
    cycles = _cycles({package.path: list(package.depends_on) for package in packages})
    entries = reader.rows(f"SELECT id FROM symbol_rows WHERE contains(traits, 'entry') AND {scope}")
    starts = sorted((id for (id,) in entries if not tests.holds(id)), key=lambda id: (id.count("/"), id))
    [(pending,)] = reader.rows(
        f'SELECT count(DISTINCT (path, line, "column")) FROM edge_rows WHERE pending AND {scope}'
    )
    return Overview(
        results=tuple(hubs),
        total=len(hubs),
        warnings=tuple(awaiting(pending)),
        languages=dict(languages),
        packages=tuple(packages),
        cycles=tuple(cycles),
        entry_points=tuple(starts),
        totals={
            "files": len(sizes),
            "symbols": sum(sizes.values()),
            "test_files": sum(map(tests.holds, sizes)),
            "packages": len(packages),
            "cycles": len(cycles),
            "entry_points": len(starts),
        },
    )


def _packages(weights: Mapping[str, int]) -> dict[str, str]:
    """The package of each file: a top folder, or one further down where a folder holds most of the code."""
    depths = dict.fromkeys(weights, 1)
    while True:
        packages = {path: "/".join(path.split("/")[:-1][:depth]) or "." for path, depth in depths.items()}
        totals: Counter[str] = Counter()
        for path, package in packages.items():
            totals[package] += weights[path]
        large = {package for package, total in totals.items() if total > _MOST_OF_ONE_PACKAGE * totals.total()}
        deeper = [path for path, package in packages.items() if package in large and path.count("/") > depths[path]]
        if not deeper:
            return packages
        for path in deeper:
            depths[path] += 1


def _cycles(links: Mapping[str, list[str]]) -> list[tuple[str, ...]]:
    reach = {package: set(closure([package], links)) for package in links}
    groups = {
        tuple(other for other in links if other == package or (other in reach[package] and package in reach[other]))
        for package in links
    }
    return sorted((group for group in groups if len(group) > 1), key=lambda group: (-len(group), group))
