"""The sites of names that stand alone."""

from collections.abc import Iterator

from msgspec.structs import replace

from edgewise.binding.sites import Site, SiteKind, Verdict, resolved, unresolved
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.inference.targets import Target, stored, target_at
from edgewise.languages.typescript.inference.values import Found
from edgewise.languages.typescript.paths import COMPONENT_FILES
from edgewise.languages.typescript.sites import dispatch
from edgewise.languages.typescript.sites.file import File, is_declared_only


def called(file: File, use: t.Use) -> Iterator[Site]:
    named, term = file.named(use.term, "value"), file.terms[use.term]
    _, target, evidence = named
    if target.kind == "callable" or _is_component(target):
        site = call_site(file, use, resolved("alias" if target.aliased else evidence, target.name), target)
        site.virtual = is_declared_only(target.name) or isinstance(term, t.Implicit)
        yield site
        if target.aliased:
            yield from dispatch.fillers(file, use, target)
    elif named.beyond:
        verdict = named.beyond
        is_alias = target.aliased and verdict.outcome == "external"
        yield file.site(use, "call", replace(verdict, evidence="alias") if is_alias else verdict)
    elif not isinstance(term, t.Listed):
        is_local = isinstance(term, t.Parameter) or (isinstance(term, t.Variable) and term.local and not term.fixed)
        lost = evidence if evidence.startswith("missing") else "variable-value"
        site = file.site(use, "call", unresolved("local-value" if is_local else lost))
        site.ask &= not _is_choice(file, target)
        yield site
        yield from held(file, use, [target])


def call_site(file: File, use: t.Use, verdict: Verdict, target: Target | None) -> Site:
    """A component's parameters are its props, so only a tag's arguments can be checked against them."""
    site = file.site(use, "call", verdict)
    if target and target.place and target.kind == "callable" and _takes_props(file, target) != (use.kind == "tag"):
        site.arguments = None
    return site


def _takes_props(file: File, target: Target) -> bool:
    if target.place is None:
        return False
    term = file.engine.at(target.place)
    if isinstance(term, t.Variable) and term.values:
        term = file.engine.term(target.place.path, term.values[0])
    return isinstance(term, t.Function) and term.component


def held(file: File, use: t.Use, holders: list[Target]) -> Iterator[Site]:
    """For the call of a variable or a field: a reference to that, and what may run."""
    if names := [each.name for each in holders if each.kind in ("variable", "wrapped") and each.name]:
        site = file.site(use, "reference", resolved("variable", *dict.fromkeys(names)))
        site.virtual = True
        yield site
    wrapped = tuple(each.name for each in holders if each.kind == "wrapped")
    for site in dispatch.may_run(file, use, use.term):
        if use.kind == "tag" and site.verdict.targets == wrapped:
            site.arguments = use.arguments
        yield site


def _is_component(target: Target) -> bool:
    return target.kind == "module" and target.name.endswith(COMPONENT_FILES)


def _is_choice(file: File, target: Target) -> bool:
    """Whether a variable is given one of several values. The server would name just one of them."""
    term = file.engine.at(target.place) if target.place else None
    if target.place is None or not isinstance(term, t.Variable | t.Parameter):
        return False
    return any(isinstance(file.engine.term(target.place.path, each), t.Combination) for each in term.values)


def accessed(file: File, use: t.Use) -> Iterator[Site]:
    """A name that is read or written."""
    found, target, evidence = file.named(use.term, "value")
    if found is None or not (found.places or _is_component(target)):
        return
    kind: SiteKind = "write" if use.kind == "write" else "read"
    if kind == "read" and _is_referred_to(file, target):
        site = file.site(use, "reference", resolved(evidence, target.name))
        yield site
        if target.kind in ("callable", "wrapped"):
            yield from dispatch.handed_by_name(file, use, site)
    elif variables := stored(file.engine, found):
        yield file.site(use, kind, resolved(evidence, variables[0]))
    elif target.kind == "getter" and kind == "read":
        yield file.site(use, "dispatch", resolved("implicit-call", target.name))
        yield file.site(use, "reference", resolved("variable", target.name))
    elif found.evidence == "mapped" and kind == "read":
        yield from mapped_methods(file, use, found)


def mapped_methods(file: File, use: t.Use, found: Found) -> Iterator[Site]:
    """A member that is mapped from a method, as a computed value is, runs that."""
    sources = [target_at(file.engine, place) for place in found.sources]
    if methods := list(dict.fromkeys(each.name for each in sources if each.kind == "callable")):
        yield file.site(use, "reference", resolved("variable", *methods))
        yield file.site(use, "dispatch", resolved("implicit-call", *methods))


def _is_referred_to(file: File, target: Target) -> bool:
    if target.kind == "type":
        return target.place is not None and t.is_shape(file.engine.at(target.place), "enum") and not target.aliased
    return (target.kind in ("callable", "wrapped") or _is_component(target)) and not target.aliased
