"""Uses of functions and of associated items. Which impl of a trait is meant may show only when a body has been read."""

from typing import NamedTuple

from tree_sitter import Node

from edgewise.binding.sites import Site, SiteKind, Verdict, external, ranked, resolved
from edgewise.languages.rust.declared import Clause, Type, Types, Value, Variable, positional, substituted
from edgewise.languages.rust.guesses import Guesses
from edgewise.languages.rust.items import in_project
from edgewise.languages.rust.members import Offer, implementations, open_trait, trait_offer
from edgewise.languages.rust.names import Found, is_parameter
from edgewise.languages.rust.position import Position
from edgewise.languages.rust.recording import Recorder
from edgewise.languages.rust.shapes import Handle
from edgewise.languages.rust.solving import Mapping, Solver
from edgewise.languages.rust.terms import word

_FORWARDS = {
    "into": ("From", "from"),
    "try_into": ("TryFrom", "try_from"),
    "parse": ("str::FromStr", "from_str"),
    "to_string": ("fmt::Display", "fmt"),
}


class Use(NamedTuple):
    """One use of an item, with variables for its type parameters. `inputs` is None for what cannot be called."""

    output: Value
    inputs: tuple[Value, ...] | None = None
    clauses: tuple[Clause, ...] = ()
    fields: dict[str, Value] | None = None
    site: Site | None = None
    takes_self: bool = False
    item: Handle | None = None


class Associated:
    def __init__(self, types: Types, at: Position, sites: Recorder, guesses: Guesses) -> None:
        self._types, self._items, self._at, self._sites, self._guesses = types, types.items, at, sites, guesses
        self._waiting: list[tuple[Site, Offer, Solver]] = []

    def instance(self, handle: Handle, mapping: Mapping, given: tuple[Value, ...] = ()) -> Use:
        types, solver, item = self._types, self._at.frame.solver, self._items[handle]
        generics = self._items[self._items.above(handle)].generics if item.kind == "variant" else item.generics
        mapping = mapping | {f"<{name}>": Variable() for name in generics}
        mapping |= {f"<{name}>": each for name, each in zip(generics, given, strict=False)}
        if item.kind not in ("function", "struct", "variant"):
            return Use(substituted(types.declared(handle), mapping, fresh=True), item=handle)
        signature = types.signature(handle)
        output = substituted(signature.output, mapping, fresh=True)
        inputs = tuple(substituted(each, mapping, fresh=True) for each in signature.inputs)
        if item.kind != "function":
            fields = dict(zip(item.fields, inputs, strict=True))
            return Use(output, inputs if "0" in fields else None, fields=fields, item=handle)
        clauses = solver.stated(handle, mapping)
        _learn_closures(solver, clauses)
        return Use(output, inputs, tuple(clauses), takes_self=item.takes_self, item=handle)

    def offered(self, offers: list[Offer], node: Node, kind: SiteKind, given: tuple[Value, ...], evidence: str) -> Use:
        """Record the use of an associated item, given those that tie for it."""
        offer, solver = offers[0], self._at.frame.solver
        if self._arguments_choose(offers) and (general := open_trait(solver, offer, word(node))):
            return self.wait(general, node, kind, given)
        use = self.instance(offer.member, offer.mapping, given)
        if offer.impl and self._items.above(offer.member) == offer.impl:
            stated = solver.stated(offer.impl, offer.mapping)
            solver.require(stated)
            _learn_closures(solver, stated)
        if not in_project(offer.member):
            site = None if kind == "reference" else self._sites.record(kind, node, self._outside(offer, word(node)))
            return use._replace(site=site)
        members = list(dict.fromkeys(each.member for each in offers))
        if len(members) == 1 or not all(map(in_project, members)):
            site = self._sites.record(kind, node, self._inside(offer, evidence))
            if offer.impl is None and kind == "call":
                self._leave_to_any_impl(site, offer)
            return use._replace(site=site)
        is_active = self._types.modules.is_active
        if sum(is_active(each.member) and is_active(each.impl or each.member) for each in offers) > 1:
            return Use(Variable(), site=self._sites.record(kind, node, self._several(members)))
        found = Found(offer.member, "conditional-definition", others=tuple(members[1:]))
        return use._replace(site=self._sites.found(kind, node, found))

    def _arguments_choose(self, offers: list[Offer]) -> bool:
        """Whether the offers are of one generic trait, which has other impls for the type or may have."""
        first, trait = offers[0], offers[0].trait
        if not (first.impl and trait and positional(trait)):
            return False
        if not all(each.trait and each.trait.head == trait.head for each in offers):
            return False
        # The library may have further impls of its own trait for its own types.
        return len(offers) > 1 or not (in_project(trait.head) or self._is_for_own_type(first))

    def _is_for_own_type(self, offer: Offer) -> bool:
        subject = self._at.frame.solver.peeled(offer.subject)
        return subject is not None and in_project(subject.head)

    def _outside(self, offer: Offer, name: str) -> Verdict:
        # A macro may have written the impl that takes the place of the outline's blanket one.
        is_blanket = offer.impl and not in_project(offer.impl) and name in ("from", "try_from", "default")
        evidence = "unseen-impl" if is_blanket and self._is_for_own_type(offer) else "outside-type"
        return external(evidence, self._items.name_of(offer.member))

    def _leave_to_any_impl(self, site: Site, offer: Offer) -> None:
        site.virtual, site.receiver = True, self._items.name_of(offer.member).rpartition(".")[0]

    def _inside(self, offer: Offer, evidence: str) -> Verdict:
        subject = self._at.frame.solver.peeled(offer.subject)
        if offer.impl is None:
            evidence = "trait-bound"
        elif is_parameter(self._types.declared(offer.impl).head):
            evidence = "blanket-impl"
        elif subject and not in_project(subject.head):
            # The outline is not complete, and a method that it lacks would come first.
            evidence = "extension-method"
        return resolved(evidence, self._items.name_of(offer.member))

    def _several(self, members: list[Handle], elsewhere: float = 0.0) -> Verdict:
        return ranked("several-impls", {self._items.name_of(member): 1.0 for member in members}, elsewhere)

    def wait(self, offer: Offer, node: Node, kind: SiteKind, given: tuple[Value, ...]) -> Use:
        """Use a trait's own item, and leave the choice of the impl for later."""
        use = self.instance(offer.member, offer.mapping, given)
        kinds: list[SiteKind] = [kind]
        if kind == "reference" and self._items.kind(offer.member) == "constant":
            kinds.append("read")
        for each in kinds:
            site = self._sites.record(each, node, external("outside-type"))
            site.tentative = kind == "reference"
            self._waiting.append((site, offer, self._at.frame.solver))
        return use._replace(site=site)

    def forwarded(self, node: Node, receiver: Value, output: Value) -> None:
        """Note the impl of another trait that a standard method hands its work to, as `into` does to `From`."""
        if (forward := _FORWARDS.get(word(node))) is None:
            return
        (path, name), solver = forward, self._at.frame.solver
        result, subject = solver.known(output), output
        if name == "fmt":
            subject = solver.peeled(receiver) or receiver
        elif name != "from" and result and result.arguments:
            subject = result.arguments[0]
        trait = Type(self._types.standard(path), (receiver,) if name.endswith("from") else ())
        if offer := trait_offer(solver, trait, subject, name):
            site = self._sites.record("dispatch", node, external("forwarded", f"std::{name}"))
            site.tentative = True
            self._waiting.append((site, offer, solver))

    def forget(self) -> None:
        self._waiting.clear()

    def choose_impls(self) -> None:
        for site, offer, solver in self._waiting:
            found = implementations(solver, offer, self._items[offer.member].name)
            members = [each for each in found if in_project(each)]
            is_certain = offer.trait is None or all(solver.peeled(each) for each in positional(offer.trait))
            if site.kind != "dispatch":
                site.verdict = self._chosen(offer, solver, members, is_certain)
                site.virtual, site.receiver = False, None
                if site.kind == "call" and not members and in_project(offer.member):
                    self._leave_to_any_impl(site, offer)
            elif is_certain and len(members) == 1:
                site.verdict = resolved("forwarded", self._items.name_of(members[0]))
        self._waiting.clear()

    def _chosen(self, offer: Offer, solver: Solver, members: list[Handle], is_certain: bool) -> Verdict:
        subject, own = solver.known(offer.subject), self._items.name_of(offer.member)
        is_ours = in_project(offer.member) or (subject is not None and in_project(subject.head))
        if len(members) == 1 and (is_certain or is_ours):
            return resolved("impl-choice", self._items.name_of(members[0]))
        if members:
            return self._several(members, 0.0 if is_ours else len(members))
        if in_project(offer.member):
            return resolved("trait-bound" if subject and solver.is_opaque(subject) else "trait-item", own)
        if subject is None and self._guesses.is_project_method(self._items[offer.member].name):
            return external("trait-item", own)
        return external("unseen-impl" if is_ours else "outside-type", own)


def _learn_closures(solver: Solver, clauses: list[Clause]) -> None:
    for subject, bound in clauses:
        if bound.head == "fn":
            solver.unify(subject, bound)
