"""What a path means in an expression or a pattern."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from edgewise.binding.sites import SiteKind
from edgewise.languages.rust.associated import Associated, Use
from edgewise.languages.rust.declared import UNKNOWN, Type, Types, Value, Variable, substituted
from edgewise.languages.rust.guesses import Guesses
from edgewise.languages.rust.items import in_project
from edgewise.languages.rust.members import path_offers, trait_offer
from edgewise.languages.rust.names import Found, Space
from edgewise.languages.rust.position import Origin, Position
from edgewise.languages.rust.recording import Recorder
from edgewise.languages.rust.solving import is_number
from edgewise.languages.rust.terms import bracketed, segments, word
from edgewise.languages.rust.written import WrittenTypes

Access = Sequence[SiteKind]
READ: Access = ("read",)
WRITE: Access = ("write",)
READ_AND_WRITE: Access = ("read", "write")

_TYPE_NAME = re.compile(r"[A-Z][a-z]\w*")


class Paths:
    def __init__(
        self,
        types: Types,
        at: Position,
        sites: Recorder,
        written: WrittenTypes,
        associated: Associated,
        guesses: Guesses,
    ) -> None:
        self._types, self._items, self._at, self._sites = types, types.items, at, sites
        self._written, self._associated, self._guesses = written, associated, guesses

    def value(self, node: Node, access: Access = READ, space: Space = "value") -> Use:
        """A path that is not called. That of a constant, a static or a variant is also read or written."""
        use = self.use(node, "reference", space)
        if use.item is None or use.site is None:
            return use
        kind = self._items.kind(use.item)
        if kind in ("constant", "variant") and use.site.kind == "reference":
            for each in access:
                self._sites.record(each, segments(node)[-1][0] or node, use.site.verdict)
        if kind in ("constant", "function") and in_project(use.item):
            self._at.frame.trail.add(Origin("result" if kind == "constant" else "function", use.item))
        return use

    def use(self, node: Node, kind: SiteKind, space: Space = "value") -> Use:
        """Record a path's sites, the last as `kind`, and give what it stands for."""
        path, scope = segments(node), self._at.frame.scope
        names, first, last = [word(name) for name, _ in path], path[0][0], path[-1][0] or node
        owner: Value
        trait, used = None, 1
        if first and first.type == "bracketed_type":
            self._written.record(first)
            subject, *traits = (self._types.lower(each, scope) for each in bracketed(first))
            owner, trait = substituted(subject, {}, fresh=True), next(iter(traits), None)
        elif names[0] == "Self":
            owner = self._types.own_type(scope)
        else:
            found, used = self._types.names.walk(scope, names, space)
            given = self._written.arguments(path[used - 1][1])
            if used == len(names) and (found is None or self._items.kind(found.target) != "alias"):
                return self._item(found, last, kind, space, given)
            self._written.name(path[used - 1][0], found, kind if used == len(names) else "type_ref")
            owner, trait = self._owner(found, given)
        if used == len(names):
            return self._constructor(owner, last if names[-1] == "Self" and kind == "call" else None)
        for name in names[used:-1]:
            owner, trait = Type(f".{name}", (owner,)), None
        return self._member(owner, trait, last, kind, self._written.arguments(path[-1][1]), names[-2])

    def _item(self, found: Found | None, node: Node, kind: SiteKind, space: Space, given: tuple[Value, ...]) -> Use:
        """What a path leads to through modules alone."""
        use = Use(Variable())
        if found and not isinstance(found.target, str):
            use = self._associated.instance(found.target, {}, given)
        elif found and _TYPE_NAME.fullmatch(word(node)) and (kind == "reference" or space == "type"):
            # A struct from outside, as a value or in a literal.
            use = Use(Type(found.target))
        if kind == "reference" and not (found and in_project(found.target)):
            return use
        return use._replace(site=self._sites.found(kind, node, found))

    def _owner(self, found: Found | None, given: tuple[Value, ...]) -> tuple[Value, Type | None]:
        """The type before a `::`, or else the trait that stands there."""
        named = self._types.applied(found.target, given, defaults=bool(given)) if found else UNKNOWN
        owner = substituted(named, {}, fresh=True)
        is_trait = self._items.kind(named.head) == "trait"
        return (Variable(), owner) if is_trait and isinstance(owner, Type) else (owner, None)

    def _constructor(self, owner: Value, keyword: Node | None) -> Use:
        """Of the struct that `Self` or an alias stands for."""
        known = self._at.frame.solver.known(owner)
        if known is None or isinstance(known.head, str) or self._items.kind(known.head) != "struct":
            return Use(owner)
        site = keyword and self._sites.found("call", keyword, Found(known.head, "scope"))
        return self._associated.instance(known.head, {}, known.arguments)._replace(site=site)

    def _member(
        self, owner: Value, trait: Type | None, node: Node, kind: SiteKind, given: tuple[Value, ...], spelled: str
    ) -> Use:
        """A variant or an associated item."""
        solver, name = self._at.frame.solver, word(node)
        known = solver.known(owner)
        if trait and (offer := trait_offer(solver, trait, owner, name)):
            return self._associated.wait(offer, node, kind, given)
        if trait and not isinstance(trait.head, str) and known is None:
            known = Type("dyn", (trait,))
        if known is None:
            return self._unknown_member(None, node, kind, spelled)
        if variant := self._variant(known, name):
            return self._item(variant, node, kind, "value", known.arguments or given)
        offers = path_offers(solver, self._at.frame.scope, known, name)
        if trait:
            offers = [each for each in offers if each.impl is None or (each.trait or trait).head == trait.head]
        if not offers:
            return self._unknown_member(known, node, kind, spelled)
        if len(offers) == 1:
            solver.unify(offers[0].subject, known)
        offers = [offer._replace(subject=known) for offer in offers]
        return self._associated.offered(offers, node, kind, given, "type-member")

    def _variant(self, owner: Type, name: str) -> Found | None:
        found = self._types.names.member(owner.head, name, "type") if self._items.kind(owner.head) == "enum" else None
        if found is None or isinstance(found.target, str):
            return None
        return found._replace(evidence="type-member") if in_project(found.target) and not found.others else found

    def _unknown_member(self, owner: Type | None, node: Node, kind: SiteKind, spelled: str) -> Use:
        name = word(node)
        if kind != "call":
            # Such as `u8::MAX`.
            return Use(owner if owner and is_number(owner.head) and name.isupper() and name != "BITS" else Variable())
        verdict = self._guesses.missed([owner] if owner else [], name, spelled, None, whole=owner is not None)
        # A constructor of a type from outside nearly always gives that type.
        made = owner if owner and name in ("new", "default") and not in_project(owner.head) else Variable()
        return Use(made, site=self._sites.record(kind, node, verdict))
