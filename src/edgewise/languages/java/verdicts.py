"""Turns the overloads that were chosen into a site."""

from edgewise.binding.doubts import Doubt
from edgewise.binding.sites import Site, SiteKind, Verdict, external, ranked, resolved
from edgewise.languages.java.overloads import Candidate
from edgewise.languages.java.recording import Recorder
from edgewise.languages.java.shapes import FINAL, GENERATED, PRIVATE, READS, STATIC, WRITES
from edgewise.languages.java.subtyping import YES
from edgewise.languages.java.terms import At
from edgewise.languages.java.type_values import Type, in_project

_RECURSION = 0.1
"""The weight of the overload that the call stands in: one hands on to another far more often than to itself."""
_NOT_ASKED = frozenset({"foreign-name", "outside-import", "generated"})
"""A server is of no help where nothing in the project could be meant, and it does not know Lombok's members."""


def verdict_on(
    recorder: Recorder, chosen: list[Candidate], evidence: str, *, overloaded: bool, inferred: bool
) -> Verdict:
    """`evidence` is that for the receiver. `inferred` says that the type of an argument was."""
    first = chosen[0].member
    if not any(in_project(each.member.owner) for each in chosen):
        return external("outside-inferred" if evidence == "inferred-type" else "outside-type", first.target)
    if len({each.member.target for each in chosen}) > 1:
        weights = {each.member.target: 1 / (1 + each.phase) ** 2 for each in chosen}
        if recorder.source in weights:
            weights[recorder.source] *= _RECURSION
        inside = {target: weight for target, weight in weights.items() if in_project(target)}
        return ranked("open-overload", inside, sum(weights.values()) - sum(inside.values()))
    if first.flags & GENERATED and _is_by_lombok(recorder, chosen[0]):
        return resolved("generated", first.target)
    if evidence == "past-outside-base":
        return resolved(evidence, first.target).doubted(Doubt.LIBRARY_TYPE.value)
    if not overloaded:
        return resolved(evidence, first.target)
    if chosen[0].fit != YES:
        return resolved("inferred-overload", first.target).doubted(Doubt.OVERLOAD.value)
    return resolved("inferred-overload" if inferred else "overload", first.target)


def _is_by_lombok(recorder: Recorder, generated: Candidate) -> bool:
    """The compiler writes a default constructor, an enum's static methods, and a record's members."""
    member = generated.member
    ancestors = recorder.types.classes.ancestors(member.owner)
    if member.flags & WRITES:
        return True
    if "java.lang.Record" in ancestors:
        return bool(member.flags & STATIC)
    if member.flags & STATIC and not member.flags & READS:
        return "java.lang.Enum" not in ancestors
    return bool(member.flags & READS or member.parameters or member.target != member.owner)


def add_site(recorder: Recorder, kind: SiteKind, at: At, verdict: Verdict, chosen: list[Candidate]) -> Site:
    """A generated getter also reads its field, and a setter writes it."""
    site = recorder.add(kind, at, verdict, ask=verdict.evidence not in _NOT_ASKED)
    if verdict.outcome == "resolved" and chosen and (flags := chosen[0].member.flags & (READS | WRITES)):
        recorder.access(at, "read" if flags == READS else "write", resolved("generated", *verdict.targets), ask=False)
    return site


def mark_virtual(recorder: Recorder, site: Site, receiver: Type, chosen: list[Candidate]) -> None:
    site.virtual = not chosen or not all(each.member.flags & (STATIC | PRIVATE | FINAL) for each in chosen)
    classes = recorder.types.classes.classes_of(receiver)
    if site.virtual and chosen and len(classes) == 1 and in_project(classes[0].id):
        site.receiver = recorder.types.declarations.symbol_of(classes[0].id)
