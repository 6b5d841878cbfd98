"""The sites of members: `a.b` called, read or written, and the keys of literals and tags."""

from collections.abc import Iterator

from msgspec.structs import replace

from edgewise.binding.doubts import Doubt
from edgewise.binding.flow import Step
from edgewise.binding.sites import Site, SiteKind, Verdict, external, resolved, unresolved
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.inference import values as v
from edgewise.languages.typescript.inference.narrowing import for_literal
from edgewise.languages.typescript.inference.targets import (
    Selection,
    select,
    symbol_id,
)
from edgewise.languages.typescript.inference.values import LIBRARY, Instance, Values
from edgewise.languages.typescript.listings import ACCESSOR, ADDED, ALIAS, FIELD, METHOD, OFFERED, RUNNABLE, STORED
from edgewise.languages.typescript.sites import dispatch
from edgewise.languages.typescript.sites.file import File, is_declared_only
from edgewise.languages.typescript.sites.plain_names import call_site, held, mapped_methods

_DATA = FIELD | STORED | OFFERED
_UNKNOWN_RECEIVER = unresolved("unknown-receiver")


def _selected(file: File, term: t.Member, roles: int) -> tuple[Values, Selection, Verdict | None]:
    """The receiver, its member, and the verdict for calling that. None if the receiver does not tell."""
    engine = file.engine
    receiver = file.values(term.receiver)
    selection = select(engine, receiver, term.name)
    verdict = selection.code
    if (verdict is None or verdict.outcome == "ambiguous") and roles and not file.typed:
        far = file.values(term.receiver, far=True)
        further = select(engine, far, term.name)
        if further.targets:
            receiver, selection, verdict = far, further, further.code or verdict
    if verdict and _may_be_own(verdict, selection, roles):
        verdict = None
    return receiver, selection, verdict


def _may_be_own(verdict: Verdict, selection: Selection, roles: int) -> bool:
    """The project may add a method to a library's type. What an unknown import gives back may be anything."""
    if verdict.outcome == "external":
        return bool(roles & ADDED and roles & METHOD) and not any(each.place for each in selection.targets)
    return verdict.evidence == "unknown-import" and not verdict.targets and bool(roles & (RUNNABLE | STORED))


def called(file: File, use: t.Use, term: t.Member) -> Iterator[Site]:
    roles = file.engine.roles(term.name)
    receiver, selection, known = _selected(file, term, roles)
    yield from _getters(file, use, selection)
    verdict = known or _unknown_call(file, use, term, receiver, roles)
    shapes = [file.engine.shape(value) for value in receiver.values if isinstance(value, Instance)]
    if verdict.outcome == "external" and not roles & ~_DATA:
        verdict = replace(verdict, evidence="foreign-name", doubts=0)
    is_required = isinstance(file.terms[term.receiver], t.Import) and shapes and shapes[0].kind == "object"
    if is_required and verdict.evidence == "class-hierarchy":
        verdict = replace(verdict, evidence="import")
    site = call_site(file, use, verdict, selection.targets[0] if known and selection.targets else None)
    # The server knows nothing of prototypes, and its silence there must not pass for blindness.
    site.ask &= not (verdict.outcome == "resolved" and any(shape.assembled for shape in shapes))
    _set_receiver(file, site, term, receiver)
    yield site
    if known and verdict.outcome == "unresolved" and verdict.evidence != "unknown-import":
        yield from held(file, use, selection.targets)
    elif verdict.outcome == "resolved" and selection.targets:
        yield from dispatch.fillers(file, use, selection.targets[0])
    elif term.name in ("call", "apply") and verdict.outcome != "resolved":
        yield from dispatch.may_run(file, use, term.receiver)
    elif known is None and roles & STORED:
        # It may be a field that holds a function.
        yield replace(file.site(use, "read", file.guess(use, term, receiver, "field")), arguments=use.arguments)


def _unknown_call(file: File, use: t.Use, term: t.Member, receiver: Values, roles: int) -> Verdict:
    if not roles & ~OFFERED:
        return external("foreign-name")
    return file.guess(use, term, receiver, "method") if roles & (METHOD | ALIAS) else _UNKNOWN_RECEIVER


def _getters(file: File, use: t.Use, selection: Selection) -> Iterator[Site]:
    if not selection.partial and (getters := selection.getters):
        yield file.site(use, "dispatch", resolved("implicit-call", *getters))
        reference = file.site(use, "reference", resolved("variable", *getters))
        reference.virtual = True
        yield reference


def _set_receiver(file: File, site: Site, term: t.Member, receiver: Values) -> None:
    made = file.terms[term.receiver]
    if isinstance(made, t.Variable) and made.fixed and not made.declared and made.values:
        made = file.terms[made.values[0]]
    values = v.present(receiver)
    only = values[0] if len(values) == 1 else None
    may_be_heir = isinstance(made, t.This) or (isinstance(made, t.Member) and made.name == "constructor")
    is_exact = isinstance(made, t.Super) or (isinstance(made, t.Call) and made.constructs)
    is_exact |= isinstance(only, v.Static) and not may_be_heir
    site.virtual = not is_exact or any(map(is_declared_only, site.verdict.targets))
    if not isinstance(only, Instance) or receiver.open or receiver.step == Step.ARGUMENT:
        return
    if file.engine.shape(only).kind == "class" and not is_declared_only(only.path):
        site.receiver = symbol_id(file.engine, only) or None


def read(file: File, use: t.Use, term: t.Member) -> Iterator[Site]:
    roles = file.engine.roles(term.name)
    if not roles & ~(FIELD | OFFERED):
        return
    receiver, selection, known = _selected(file, term, roles)
    if selection.data and not (selection.code and selection.code.in_project):
        yield from _access(file, use, "read", term, receiver, selection, known)
        return
    yield from _getters(file, use, selection)
    if known and known.in_project:
        site = file.site(use, "reference", known)
        yield site
        yield from dispatch.handed_by_name(file, use, site)
    elif known and (wrapped := selection.named("wrapped")):
        site = file.site(use, "reference", resolved("variable", *wrapped))
        yield site
        yield from dispatch.handed_by_name(file, use, site)
    elif known is None and (roles & ACCESSOR or (use.kind == "read" and roles & METHOD)):
        may_guess = not roles & FIELD and (roles & ACCESSOR or use.kind == "read")
        yield file.site(
            use, "reference", file.guess(use, term, receiver, "method or getter") if may_guess else _UNKNOWN_RECEIVER
        )
    for found in selection.findings:
        if found.sources:
            yield from mapped_methods(file, use, found)
    if roles & STORED:
        yield from _access(file, use, "read", term, receiver, selection, known)


def written(file: File, use: t.Use, term: t.Member) -> Iterator[Site]:
    engine, roles = file.engine, file.engine.roles(term.name)
    if not roles & (ACCESSOR | STORED):
        return
    receiver, selection, known = _selected(file, term, roles)
    places = [place for found in selection.findings for place in found.places]
    setters = [place for place in places if isinstance(each := engine.at(place), t.Variable) and each.role == "setter"]
    if names := list(dict.fromkeys(filter(None, (symbol_id(engine, place) for place in setters)))):
        yield file.site(use, "dispatch", resolved("implicit-call", *names))
    if roles & STORED:
        yield from _access(file, use, "write", term, receiver, selection, known)


def _access(
    file: File,
    use: t.Use,
    kind: SiteKind,
    term: t.Member,
    receiver: Values,
    selection: Selection,
    known: Verdict | None,
) -> Iterator[Site]:
    """A read or a write. If the member is known to be something else, there is no site, unless that is in doubt."""
    if verdict := selection.data:
        # The compiler may rule out more of a union than the checks that are followed here do.
        is_narrowed = verdict.evidence == "union" and isinstance(file.terms[term.receiver], t.Narrowed)
        site = file.site(use, kind, verdict.doubted(Doubt.NARROWING if is_narrowed else 0))
        is_assembled = not file.typed and any(
            isinstance(each, Instance) and file.engine.shape(each).assembled for each in selection.values
        )
        site.ask &= not (is_assembled and verdict.outcome == "resolved")
        yield site
    elif known is None:
        yield file.site(use, kind, file.guess(use, term, receiver, "field"))
    elif known.doubts or known.evidence in ("outside-flow", "outside-base", "inferred-field", "unknown-import"):
        yield file.site(use, kind, _UNKNOWN_RECEIVER)


def key(file: File, use: t.Use) -> Iterator[Site]:
    """A key writes the field that its literal is expected to have. With no type in sight, nothing is guessed."""
    engine, term = file.engine, file.engine.get(file.place(use.term), t.Member)
    roles, literal = engine.roles(term.name), file.place(use.other)
    if not roles & (STORED | METHOD):
        return
    expected = for_literal(engine, file.values(term.receiver), literal)
    others = tuple(value for value in expected.values if _may_declare_keys(value))
    selection = select(engine, replace(expected, values=others), term.name)
    own = engine.shape(literal).members.get(term.name, ())
    if any(
        place.path == file.path and place.ref in own for found in selection.findings for place in found.declarations
    ):
        selection = selection._replace(data=None, partial=True)
    if verdict := selection.data:
        yield file.site(use, "write", verdict)
    elif selection.named("callable") and not selection.partial:
        # A method that is written out has an `overrides` edge already.
        if not any(t.symbol_of(file.terms[ref]) for ref in own):
            yield file.site(use, "reference", resolved("variable", *selection.named("callable")))
    elif roles & STORED and (selection.partial or selection.doubts or _is_generic_outside(expected)):
        yield file.site(use, "write", _UNKNOWN_RECEIVER)


def _may_declare_keys(value: v.Value) -> bool:
    if isinstance(value, Instance) and value.path == LIBRARY:
        return False
    return not isinstance(value, v.Simple | v.Signatures | v.Row)


def _is_generic_outside(expected: Values) -> bool:
    return expected.step > Step.ATTRIBUTE and any(isinstance(value, v.Outside) for value in expected.values)
