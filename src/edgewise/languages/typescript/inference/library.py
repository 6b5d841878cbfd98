"""What is known of the standard library and of a few packages without their declarations."""

from functools import cache
from pathlib import Path

from edgewise.binding.terms import Ref
from edgewise.languages.typescript import listings
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.reading.extraction import extract
from edgewise.workspace.source import Source


@cache
def library() -> t.Interface:
    text = b"".join(Path(__file__).with_name(name).read_bytes() for name in ("library.txt", "packages.txt"))
    return extract(Source("library.d.ts", text)).interface


def library_global(name: str) -> list[Ref]:
    return library().entries.get(listings.key(listings.GLOBAL.kind, name), [])


@cache
def models() -> t.Members:
    """The declarations of `packages.txt`, by the dotted names that imports give them."""
    interface, found = library(), {}
    for key, refs in interface.entries.items():
        listing, _, specifier = key.partition(" ")
        module = interface.terms[refs[0]] if listing == listings.MODULE.kind else None
        for name, declarations in module.statics.items() if isinstance(module, t.Shape) else ():
            found[specifier if name == "default" else f"{specifier}.{name}"] = declarations
    return found
