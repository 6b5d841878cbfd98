"""Finds a name behind `export *` by climbing from the files that export it, so that a wide barrel is not searched."""

from edgewise.binding.project import remembered
from edgewise.languages.typescript import listings
from edgewise.languages.typescript.inference.engine import Engine
from edgewise.languages.typescript.paths import file_key, folder_of, stem_of

_MOST_EXPORTERS = 32


@remembered({})
def exporters(engine: Engine, name: str) -> dict[str, list[str]]:
    """For each barrel, the files whose export of a name it hands on. Some may be missed, as behind an alias."""
    own = [path for path, role in engine.project.posted(listings.ROLES, name) if role & listings.OFFERED]
    found: dict[str, list[str]] = {}
    for exporter in own if len(own) <= _MOST_EXPORTERS else ():
        waiting, seen = [exporter], {exporter}
        for path in waiting:
            for barrel in _barrels_of(engine, path):
                # A barrel that has the name itself hides this one from those above it.
                if barrel not in seen and barrel not in own:
                    seen.add(barrel)
                    waiting.append(barrel)
                    found.setdefault(barrel, []).append(exporter)
    return found


@remembered(())
def _barrels_of(engine: Engine, path: str) -> tuple[str, ...]:
    posted = [each for key in (stem_of(path), file_key(path)) for each in engine.project.posted(listings.STAR, key)]
    return tuple(
        barrel
        for barrel, specifiers in posted
        if any(engine.locate(folder_of(barrel), specifier).path == path for specifier in specifiers)
    )
