"""What may run at a site without being named there."""

import contextlib
from collections.abc import Iterator

from msgspec.structs import replace

from edgewise.binding.project import TooDeepError
from edgewise.binding.sites import Site, resolved
from edgewise.binding.terms import Ref
from edgewise.languages.typescript import listings
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.inference import members, targets
from edgewise.languages.typescript.inference import values as v
from edgewise.languages.typescript.inference.engine import Engine
from edgewise.languages.typescript.inference.origins import origins, runnable, standing_for
from edgewise.languages.typescript.inference.values import LIBRARY, Instance, Place
from edgewise.languages.typescript.paths import COMPONENT_FILES
from edgewise.languages.typescript.sites.file import File


def may_run(file: File, use: t.Use, callee: Ref) -> Iterator[Site]:
    """The functions that a value which is called may be, by its type and by where it comes from."""
    engine, values = file.engine, file.values(callee, far=True)
    found: dict[str, str] = {}
    with contextlib.suppress(TooDeepError):
        found = runnable(engine, origins(engine, file.path, callee))
    components = [
        each.path for each in values.values if isinstance(each, v.Module) and each.path.endswith(COMPONENT_FILES)
    ]
    for symbol in targets.functions_in(engine, values) + components:
        found.setdefault(symbol, "callable-flow")
    for evidence in dict.fromkeys(found.values()):
        site = file.site(use, "dispatch", resolved(evidence, *(each for each in found if found[each] == evidence)))
        site.virtual = evidence == "callable-flow"
        yield site


def fillers(file: File, use: t.Use, method: targets.Target) -> Iterator[Site]:
    """For the call of a method that is only a signature."""
    with contextlib.suppress(TooDeepError):
        if method.place and (found := runnable(file.engine, standing_for(file.engine, method.place))):
            yield file.site(use, "dispatch", resolved("callable-flow", *found))


def computed(file: File, use: t.Use) -> Iterator[Site]:
    return may_run(file, use, use.term)


def implied(file: File, use: t.Use) -> Iterator[Site]:
    engine, term = file.engine, file.engine.get(file.place(use.term), t.Member)
    if engine.roles(term.name):
        verdict = targets.select(engine, file.values(term.receiver), term.name).code
        if verdict and verdict.outcome == "resolved":
            yield file.site(use, "dispatch", replace(verdict, evidence="implicit-call", doubts=0))


def handed(file: File, use: t.Use) -> Iterator[Site]:
    """A function that is written in a call's arguments, and has a symbol of its own."""
    symbol = targets.symbol_id(file.engine, file.place(use.term))
    if symbol and (use.source or not _gives_function(file, use.other)):
        yield file.site(use, "dispatch", resolved("handed-over", symbol))


def handed_by_name(file: File, use: t.Use, site: Site) -> Iterator[Site]:
    """A library may call the function that it is given. What the project's own code does with one is followed."""
    is_function = site.verdict.outcome == "resolved" and not _is_class(file, use.term)
    if use.other and is_function and not _own_signatures(file, use.other):
        dispatch = file.site(use, "dispatch", resolved("handed-over", *site.verdict.targets))
        dispatch.virtual = isinstance(file.terms[use.term], t.Member)
        yield dispatch


def _is_class(file: File, ref: Ref) -> bool:
    return any(isinstance(value, v.Static) for value in file.values(ref).values)


def _own_signatures(file: File, call: Ref) -> list[Place]:
    """The functions of the project that a call is known to run, or their classes."""
    callee = file.values(file.engine.get(file.place(call), t.Call).callee)
    classes = [value for value in callee.values if isinstance(value, v.Static) and value.path != LIBRARY]
    signatures = members.first_signatures(file.engine, callee)
    return [*classes, *(each for each in signatures if each.path != LIBRARY and file.engine.function(each).symbol)]


def _gives_function(file: File, call: Ref) -> bool:
    """Whether a call is of the project's own wrapper, which does not run what it is given until later."""
    results = file.values(call).values if _own_signatures(file, call) else ()
    return bool(results) and all(isinstance(value, v.Signatures) for value in results)


def emitted(file: File, use: t.Use) -> Iterator[Site]:
    engine = file.engine
    listeners: dict[str, str] = {}
    for place in engine.listed(listings.LISTENER, use.event):
        passing = engine.get(place, t.Passing)
        if _may_be_same(engine, file.place(use.term), place.beside(passing.target)):
            listeners |= runnable(engine, origins(engine, place.path, passing.value))
    if listeners:
        site = file.site(use, "dispatch", resolved("event", *listeners))
        site.virtual = True
        yield site


def _may_be_same(engine: Engine, first: Place, second: Place) -> bool:
    """Two emitters differ if they were made in different places, or are of classes that have no descent in common."""
    made = [
        {each[:2] for each in origins(engine, place.path, place.ref) if isinstance(engine.term(*each[:2]), t.Call)}
        for place in (first, second)
    ]
    is_variable = all(isinstance(engine.at(place), t.Variable | t.Import) for place in (first, second))
    if is_variable and made[0] and made[1] and made[0].isdisjoint(made[1]):
        return False
    ours, theirs = _classes(engine, first), _classes(engine, second)
    pairs = [(one, other) for one in ours for other in theirs]
    return not pairs or any(members.seen_as(engine, a, b) or members.seen_as(engine, b, a) for a, b in pairs)


def _classes(engine: Engine, emitter: Place) -> list[Instance]:
    """The project's classes that an emitter is of; none if it may be anything else."""
    values = engine.force(emitter)
    found = [each for each in values.values if isinstance(each, Instance) and engine.shape(each).kind == "class"]
    return found if not values.open and len(found) == len(v.present(values)) else []
