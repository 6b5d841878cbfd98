"""The sites of types, imports and overrides."""

import re
from collections.abc import Iterator
from typing import cast

from edgewise.binding.sites import Site, SiteKind, external, resolved, unresolved
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.inference.targets import overridden, symbol_id, target_of
from edgewise.languages.typescript.inference.values import Instance
from edgewise.languages.typescript.sites.file import File

_ASSETS = re.compile(
    r"\.(?:json|css|scss|sass|less|svg|png|jpe?g|gif|webp|woff2?|wasm|node|html|md|txt|ya?ml)(?:\?.*)?$"
)


def declaration(file: File, use: t.Use) -> Iterator[Site]:
    """A type or an import, for which any declaration is a target."""
    kind, term = cast(SiteKind, use.kind), file.terms[use.term]
    named = file.named(use.term, "both" if kind == "import" else "type")
    if named.target.kind in ("unknown", "unaccounted") and kind == "inherits":
        named = file.named(use.term, "value")
    _, target, evidence = named
    if target.place and isinstance(file.engine.at(target.place), t.TypeParameter):
        return
    is_asset = isinstance(term, t.Import) and _ASSETS.search(term.specifier)
    if named.beyond and not (is_asset and target.kind == "unaccounted"):
        yield file.site(use, kind, named.beyond)
    elif is_asset and target.kind in ("unknown", "unaccounted"):
        yield file.site(use, kind, unresolved("asset"))
    elif target.name and (target.kind not in ("variable", "wrapped") or kind != "inherits"):
        yield file.site(use, kind, resolved("alias" if target.aliased else evidence, target.name))
    elif kind == "import" and target.place:
        site = file.site(use, kind, resolved(evidence, target.place.path))
        site.ask = False
        yield site
    else:
        yield file.site(use, kind, unresolved(evidence if evidence.startswith("missing") else "variable-value"))
        if target.name:
            yield file.site(use, "reference", resolved("variable", target.name))


def loaded(file: File, use: t.Use) -> Iterator[Site]:
    """A page's script or a component's template. It may be served from anywhere, so a missing one is no site."""
    _, target, evidence = file.named(use.term, "value")
    if target.kind == "module":
        site = file.site(use, "import", resolved(evidence, target.name))
        site.ask = False
        yield site


def override(file: File, use: t.Use) -> Iterator[Site]:
    engine, term = file.engine, file.engine.get(file.place(use.term), t.Member)
    above = file.terms[term.receiver]
    if isinstance(above, t.Super):
        owner = Instance(file.path, above.shape)
        findings = overridden(engine, owner, term.name, above.static)
        is_literal = engine.shape(owner).kind == "object"
    else:
        owners = (value for value in file.values(term.receiver).values if isinstance(value, Instance))
        findings = [found for each in owners for found in overridden(engine, each, term.name, False)]
        is_literal = False
    own = [name for found in findings for place in found.declarations[:1] if (name := symbol_id(engine, place))]
    if own:
        yield file.site(
            use, "overrides", resolved("expected-type" if is_literal else "class-hierarchy", *dict.fromkeys(own))
        )
        return
    targets = [] if is_literal else [target_of(engine, found) for found in findings]
    if beyond := next((each for each in targets if each.kind in ("outside", "unaccounted")), None):
        # The members of a type from outside are not known, so only the code's own word makes this an override.
        is_said = use.kind == "redefines" or any(found.places for found in findings) or use.term in file.called
        is_known = is_said and beyond.kind == "outside"
        yield file.site(
            use, "overrides", external("outside-base", beyond.name) if is_known else unresolved("unseen-base")
        )


def implementations(file: File, callables: list[t.Callable]) -> Iterator[Site]:
    """A declaration file beside a JavaScript file is what callers bind to; the code overrides what it declares."""
    stem, _, extension = file.path.rpartition(".")
    twin = f"{stem}.d.{extension.replace('j', 't').removesuffix('x')}"
    if file.typed or not file.engine.project.exists(twin):
        return
    symbols = filter(None, map(t.symbol_of, file.engine.project.interface(twin).terms))
    declared = {symbol.removesuffix("_").replace("_.", "."): symbol for symbol in symbols}
    for each in callables:
        if each.symbol in declared:
            verdict = resolved("declaration-file", f"{twin}::{declared[each.symbol]}")
            yield Site("overrides", each.line, each.column, each.name, f"{file.path}::{each.symbol}", verdict)
