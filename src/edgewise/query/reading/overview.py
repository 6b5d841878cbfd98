"""A project at a glance."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping

from edgewise.languages.catalog import family_of
from edgewise.model import LIKELY, SURE
from edgewise.query.hierarchy import Tests, closure
from edgewise.query.reader import Reader, among, checked_limit
from edgewise.query.reading.records import Hub, Overview, Package
from edgewise.query.routes.records import Route
from edgewise.query.usage.relations import awaiting
from edgewise.syntax.facts import path_of
from edgewise.workspace.files import folders_above

_MOST_OF_ONE_PACKAGE = 0.5
_FEWEST_FILES_OF_A_PART = 8
_TEMPLATE_LANGUAGES = ("template", "html")
# The sure uses of other files' symbols, outside tests and templates. DuckDB counts them, as there may be millions.
_USES = f"""(
    SELECT path, line, "column", source, target, split_part(target, '::', 1) AS target_path, kind = 'import' AS imports
    FROM edge_rows
    WHERE confidence >= {SURE} AND outcome != 'external' AND kind NOT IN ('dispatch', 'implements', 'overrides')
        AND target_path != path AND source NOT IN (SELECT id FROM symbol_rows WHERE test)
        AND path NOT IN (SELECT path FROM file_rows WHERE {among("language", _TEMPLATE_LANGUAGES)})
)"""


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
        routes=whole.routes[:most],
    )


def _whole(reader: Reader, scope: str) -> Overview:
    tests = reader.kept(Tests)
    languages = reader.rows(f"SELECT language, count(*) FROM file_rows WHERE {scope} GROUP BY 1 ORDER BY 2 DESC, 1")
    sizes: dict[str, int] = dict(reader.rows(f"SELECT path, count(*) FROM symbol_rows WHERE {scope} GROUP BY 1"))
    package_of = packages_of(reader, scope)
    templates = reader.kept(_templates)
    depends_on, hubs = _dependencies(reader, package_of), _hubs(reader, scope)
    members = defaultdict(list)
    for path, package in package_of.items():
        if path not in templates:
            members[package].append(sizes[path])
    packages = [
        Package(name, len(own), sum(own), dict(sorted(depends_on[name].items(), key=lambda item: (-item[1], item[0]))))
        for name, own in sorted(members.items(), key=lambda item: (-sum(item[1]), item[0]))
    ]
    cycles = _cycles({package.path: list(package.depends_on) for package in packages})
    entries = reader.rows(f"SELECT id FROM symbol_rows WHERE contains(traits, 'entry') AND {scope}")
    routes = [route for route in reader.kept(own_routes) if path_of(route.handler or "") in sizes]
    handlers = {route.handler for route in routes}
    starts = [id for (id,) in entries if not tests.holds(id) and id not in handlers]
    starts.sort(key=lambda id: (id.count("/"), id))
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
        routes=tuple(routes),
        totals={
            "files": len(sizes),
            "symbols": sum(sizes.values()),
            "test_files": sum(map(tests.holds, sizes)),
            "packages": len(packages),
            "cycles": len(cycles),
            "entry_points": len(starts),
            "routes": len(routes),
        },
    )


def _dependencies(reader: Reader, package_of: Mapping[str, str]) -> dict[str, Counter[str]]:
    """For each package, how many sites use each of the others."""
    query = f"""WITH packages AS (SELECT unnest($1::VARCHAR[]) AS path, unnest($2::VARCHAR[]) AS name)
        SELECT own.name, other.name, count(DISTINCT (uses.path, line, "column", source, target, imports))
        FROM {_USES} uses JOIN packages own USING (path) JOIN packages other ON other.path = target_path
        WHERE own.name != other.name GROUP BY 1, 2"""
    depends_on: dict[str, Counter[str]] = defaultdict(Counter)
    for own, other, count in reader.rows(query, list(package_of), list(package_of.values())):
        depends_on[own][other] = count
    return depends_on


def _hubs(reader: Reader, scope: str) -> list[Hub]:
    query = f"""SELECT id, kind, files, users FROM symbol_rows JOIN (
            SELECT target AS id, count(DISTINCT path) AS files, count(DISTINCT source) AS users
            FROM {_USES} WHERE NOT imports AND target != target_path GROUP BY 1
        ) USING (id) WHERE kind != 'field' AND {scope}"""
    return sorted((Hub(*row) for row in reader.rows(query)), key=lambda hub: (-hub.files, -hub.users, hub.id))


def own_routes(reader: Reader) -> list[Route]:
    """The likely routes whose handlers are the project's, outside tests. The shortest come first."""
    query = f"""SELECT * FROM routes WHERE confidence >= {LIKELY}
        AND handler IN (SELECT id FROM symbol_rows WHERE NOT test) ORDER BY 2, 1, 3, 4, 5"""
    return sorted((Route(*row) for row in reader.rows(query)), key=lambda each: each.pattern.rstrip("/").count("/"))


def packages_of(reader: Reader, scope: str = "true") -> dict[str, str]:
    """The package of each file: a top folder, or one further down where a folder holds most of the code.

    Each family of languages is weighed by itself, so a back end is divided even beside a larger front end.
    """
    rows = reader.rows(
        f"SELECT path, any_value(language), count(*) FILTER (NOT test) FROM symbol_rows WHERE {scope} GROUP BY 1"
    )
    weights = {path: weight for path, _, weight in rows}
    families: dict[str, dict[str, int]] = defaultdict(dict)
    for path, language, weight in rows:
        if weight and language not in _TEMPLATE_LANGUAGES:
            families[family_of(language)][path] = weight
    divided = _crowded_folders(weights)
    for own in families.values():
        if len(own) >= _FEWEST_FILES_OF_A_PART:
            divided |= _crowded_folders(own)
    return {path: _package(path, divided) for path in weights}


def _templates(reader: Reader) -> set[str]:
    query = f"SELECT path FROM file_rows WHERE {among('language', _TEMPLATE_LANGUAGES)}"
    return {path for (path,) in reader.rows(query)}


def _crowded_folders(weights: Mapping[str, int]) -> set[str]:
    totals: Counter[str] = Counter()
    for path, weight in weights.items():
        totals.update(dict.fromkeys(folders_above(path), weight))
    return {folder for folder, total in totals.items() if total > _MOST_OF_ONE_PACKAGE * totals[""]}


def _package(path: str, divided: Container[str]) -> str:
    folders = [folder for folder in folders_above(path) if folder][::-1]
    return next((folder for folder in folders if folder not in divided), folders[-1] if folders else ".")


def _cycles(links: Mapping[str, list[str]]) -> list[tuple[str, ...]]:
    reach = {package: set(closure([package], links)) for package in links}
    groups = {
        tuple(other for other in links if other == package or (other in reach[package] and package in reach[other]))
        for package in links
    }
    return sorted((group for group in groups if len(group) > 1), key=lambda group: (-len(group), group))
