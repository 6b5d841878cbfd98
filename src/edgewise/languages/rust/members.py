"""Finds the method or associated function that a call means, in the order in which the compiler probes."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from edgewise.languages.rust.declared import SELF, UNKNOWN, Type, Value, Variable, substituted
from edgewise.languages.rust.impls import Pair
from edgewise.languages.rust.items import Target, in_project
from edgewise.languages.rust.shapes import Handle
from edgewise.languages.rust.solving import MOST_IMPLS, Mapping, Solver

_ENOUGH_TO_TIE = 4


class Offer(NamedTuple):
    """An item that a type has, through an impl or else a bound. `subject` is the type, and `trait` None if inherent."""

    member: Handle
    impl: Handle | None
    subject: Value
    trait: Type | None
    mapping: Mapping


def method_offers(solver: Solver, scope: Handle, steps: list[Type], name: str) -> tuple[list[Offer], Type | None]:
    """The methods that tie for the first place, and the receiver as they take it."""
    types, items = solver.types, solver.items
    subjects = {head: step for step in steps for head in solver.heads(step)}
    members = [pair for head, step in subjects.items() for pair in _members(solver, head, step, name)]
    members += _members(solver, "any", UNKNOWN, name)
    members = [(impl, member) for impl, member in members if items[member].takes_self]
    bounded = [offer for step in steps for offer in _bound_offers(solver, step, name) if items[offer.member].takes_self]
    for step in steps if members or bounded else ():
        for receiver in (step, Type("&", (step,)), Type("&mut", (step,))):
            offers = [
                offer
                for offer in bounded
                if solver.fits(substituted(types.signature(offer.member).inputs[0], offer.mapping), receiver)
            ]
            for impl, member in members:
                mapping: Mapping = {}
                pattern = substituted(types.signature(member).inputs[0], {SELF.head: types.declared(impl)})
                if solver.fits(pattern, receiver, mapping):
                    offers += _impl_offer(solver, scope, impl, member, solver.completed(impl, mapping))
            if best := _best(solver, offers):
                return best, receiver
    return [], None


def path_offers(solver: Solver, scope: Handle, subject: Type, name: str) -> list[Offer]:
    """The same for `Type::name`."""
    offers = _bound_offers(solver, subject, name)
    for head in (*solver.heads(subject), "any"):
        for impl, member in _members(solver, head, subject, name):
            if (mapping := solver.matched(impl, subject)) is not None:
                offers += _impl_offer(solver, scope, impl, member, mapping)
    return _best(solver, offers)


def _members(solver: Solver, head: Target, subject: Type, name: str) -> Iterator[Pair]:
    """Of very many impls of one trait, a few are enough to show that the arguments have to choose."""
    for family in solver.impls.members(head, name):
        pairs = solver.narrowed(family, subject)
        yield from pairs[:_ENOUGH_TO_TIE] if len(pairs) > MOST_IMPLS else pairs


def trait_offer(solver: Solver, trait: Type, subject: Value, name: str) -> Offer | None:
    """A trait's own item, for a type whose impl may not be known yet."""
    if isinstance(trait.head, str) or not (declared := solver.items.named(trait.head, name)):
        return None
    return Offer(declared[0], None, subject, trait, solver.trait_mapping(trait, subject))


def implementations(solver: Solver, offer: Offer, name: str) -> list[Handle]:
    """The project's items that a trait's item can mean, now that the types around the call are known."""
    known = solver.known(offer.subject)
    if offer.trait is None or known is None or any(each.head == offer.trait.head for each in solver.bounds(known)):
        return []
    found = []
    for impl, mapping in islice(solver.matching(offer.trait, known), MOST_IMPLS):
        if in_project(impl) and solver.satisfies(impl, mapping):
            found.append(next(iter(solver.items.named(impl, name)), offer.member))
    return list(dict.fromkeys(found))


def _bound_offers(solver: Solver, subject: Type, name: str) -> list[Offer]:
    offers = (trait_offer(solver, bound, subject, name) for bound in solver.bounds(subject))
    return [offer for offer in offers if offer]


def _impl_offer(solver: Solver, scope: Handle, impl: Handle, member: Handle, mapping: Mapping) -> list[Offer]:
    types = solver.types
    subject, stated = substituted(types.declared(impl), mapping), types.trait_of(impl)
    trait = solver.known(substituted(stated, mapping)) or stated if stated else None
    if trait and not isinstance(trait.head, str) and in_project(impl) and not is_in_scope(solver, scope, trait.head):
        return []
    is_private = trait is None and in_project(impl) and not solver.items[member].public
    if is_private and not types.modules.is_inside(scope, impl):
        return []
    if trait and not solver.satisfies(impl, mapping):
        return []
    known = solver.known(subject)
    if trait and not in_project(impl) and known and known.head == "&mut" and types.declared(impl).head[0] == "<":
        # The outline leaves out the bounds of its blanket impls, and a unique reference meets few of them.
        return []
    if trait and types.items.above(member) != impl:
        mapping = solver.trait_mapping(trait, subject)
    return [Offer(member, impl, subject, trait, mapping)]


def is_in_scope(solver: Solver, scope: Handle, trait: Handle) -> bool:
    types = solver.types
    for handle, item in types.items.around(scope):
        if handle == trait or (item.kind == "impl" and (own := types.trait_of(handle)) and own.head == trait):
            return True
    holder = next(handle for handle, item in types.items.around(scope) if item.kind in ("module", "block"))
    return types.names.sees(holder, trait)


def _best(solver: Solver, offers: list[Offer]) -> list[Offer]:
    """Inherent items come first, then those of bounds, then those of impls, and last the library's blanket ones."""
    if len(offers) < 2:
        return offers

    def rank(offer: Offer) -> tuple[int, bool]:
        if offer.impl is None:
            return 1, False
        inactive = not (solver.types.modules.is_active(offer.impl) and solver.types.modules.is_active(offer.member))
        return (0 if offer.trait is None else 2 if in_project(offer.impl) else 3), inactive

    first = min(rank(offer)[0] for offer in offers)
    return sorted((offer for offer in offers if rank(offer)[0] == first), key=rank)


def open_trait(solver: Solver, offer: Offer, name: str) -> Offer | None:
    """The trait's own item in place of an impl's, with the trait's arguments left to inference."""
    if offer.trait is None:
        return None
    trait = Type(offer.trait.head, tuple(Variable() for _ in offer.trait.arguments))
    return trait_offer(solver, trait, offer.subject, name)
