"""What a path means in an expression or a pattern, and the names that a pattern binds."""

import re
from typing import NamedTuple

from tree_sitter import Node

from edgewise.binding.sites import Site, SiteKind, Verdict, external, ranked, resolved, unresolved
from edgewise.languages.rust.declared import (
    REFERENCES,
    UNKNOWN,
    Clause,
    Type,
    Types,
    Value,
    Variable,
    in_project,
    positional,
    substituted,
)
from edgewise.languages.rust.members import Offer, implementations, is_in_scope, open_trait, path_offers, trait_offer
from edgewise.languages.rust.names import PRIMITIVES, Found
from edgewise.languages.rust.recording import Recorder
from edgewise.languages.rust.shapes import Body, Handle
from edgewise.languages.rust.solving import Mapping, is_number
from edgewise.languages.rust.terms import COMMENTS, PATHS, bracketed, parts, segments, term, terms, word

_BINDINGS = ("identifier", "shorthand_field_identifier", "self")


_FORWARDS = {
    "into": ("From", "from"),
    "try_into": ("TryFrom", "try_from"),
    "parse": ("str::FromStr", "from_str"),
    "to_string": ("fmt::Display", "fmt"),
}
_TYPE_NAME = re.compile(r"[A-Z][a-z]\w*")
_WIDE_TRAITS = ("std::iter::", "std::io::")
"""The outline lists only some of the methods of these."""


class Use(NamedTuple):
    """One use of an item, with variables for its type parameters. `inputs` is None for what cannot be called."""

    output: Value
    inputs: tuple[Value, ...] | None = None
    clauses: tuple[Clause, ...] = ()
    fields: dict[str, Value] | None = None
    site: Site | None = None
    takes_self: bool = False


class Paths(Recorder):
    """`waiting` holds the uses of a trait's items, whose impl is chosen once the whole body has been read."""

    def __init__(self, types: Types, path: str, body: Body) -> None:
        super().__init__(types, path, body)
        self.waiting: list[tuple[Site, Offer]] = []

    def written(self, node: Node | None) -> Value:
        """A type in a body, with its sites recorded."""
        self.type_sites(node)
        return substituted(self.types.lower(term(node), self.scope), {}, fresh=True)

    def given(self, arguments: Node | None) -> tuple[Value, ...]:
        self.type_sites(arguments)
        return tuple(substituted(self.types.lower(each, self.scope), {}, fresh=True) for each in terms(arguments))

    def instance(self, handle: Handle, mapping: Mapping, given: tuple[Value, ...] = ()) -> Use:
        types, item = self.types, self.types.item(handle)
        holder = types.above(handle) if item.kind == "variant" else handle
        mapping = mapping | {f"<{name}>": Variable() for name in types.item(holder).generics}
        mapping |= {f"<{name}>": each for name, each in zip(types.item(holder).generics, given, strict=False)}
        if item.kind not in ("function", "struct", "variant"):
            return Use(substituted(types.declared(handle), mapping, fresh=True))
        signature = types.signature(handle)
        output = substituted(signature.output, mapping, fresh=True)
        inputs = tuple(substituted(each, mapping, fresh=True) for each in signature.inputs)
        if item.kind != "function":
            return Use(output, inputs if "0" in item.fields else None, (), dict(zip(item.fields, inputs, strict=True)))
        clauses = self.solver.stated(handle, mapping)
        for subject, bound in clauses:
            if bound.head == "fn":
                self.solver.unify(subject, bound)
        return Use(output, inputs, tuple(clauses), takes_self=item.takes_self)

    def path_use(self, node: Node, kind: SiteKind, space: str = "value") -> Use:
        """Record a path's sites, the last as `kind`, and give what it stands for."""
        path = segments(node)
        names, last = [name for name, _ in path], path[-1][0] or node
        first, trait = names[0], None
        owner: Value
        if first and first.type == "bracketed_type":
            self.type_sites(first)
            lowered = [self.types.lower(each, self.scope) for each in bracketed(first)]
            owner, used = substituted(lowered[0], {}, fresh=True), 1
            trait = lowered[1] if len(lowered) > 1 else None
        elif word(first) == "Self":
            owner, used = self.types.own_type(self.scope), 1
        else:
            found, used = self.walk_modules(names, space)
            given = self.given(path[used - 1][1])
            if used == len(names) and (found is None or self.types.kind(found.target) != "alias"):
                use = (
                    Use(Variable())
                    if found is None or isinstance(found.target, str)
                    else self.instance(found.target, {}, given)
                )
                if found and isinstance(found.target, str) and _TYPE_NAME.fullmatch(word(last)):
                    # A struct from outside, as a value or as its constructor.
                    use = Use(Type(found.target)) if kind == "reference" or space == "type" else use
                return use._replace(site=self._value_site(kind, last, found))
            self.type_site(names[used - 1], found, kind if used == len(names) else "type_ref")
            named = self.types.applied(found.target, given, defaults=bool(given)) if found else UNKNOWN
            owner = substituted(named, {}, fresh=True)
            if self.types.kind(named.head) == "trait" and isinstance(owner, Type):
                trait = owner
                owner = Variable()
        if used == len(names):
            return self._constructor(owner, last if word(last) == "Self" and kind == "call" else None)
        for name in names[used:-1]:
            owner, trait = Type(f".{word(name)}", (owner,)), None
        return self._associated(owner, trait, last, kind, self.given(path[-1][1]), word(names[-2]))

    def _value_site(self, kind: SiteKind, node: Node, found: Found | None) -> Site | None:
        if kind == "reference" and not (found and in_project(found.target)):
            return None
        return self.record_found(kind, node, found)

    def _constructor(self, owner: Value, keyword: Node | None) -> Use:
        """Of the struct that `Self` or an alias stands for."""
        known = self.solver.known(owner)
        if known is None or isinstance(known.head, str) or self.types.kind(known.head) != "struct":
            return Use(owner)
        site = keyword and self.record_found("call", keyword, Found(known.head, "scope"))
        return self.instance(known.head, {}, known.arguments)._replace(site=site)

    def _associated(
        self, owner: Value, trait: Type | None, node: Node, kind: SiteKind, given: tuple[Value, ...], spelled: str
    ) -> Use:
        name, known = word(node), self.solver.known(owner)
        if trait and (offer := trait_offer(self.solver, trait, owner, name)):
            return self._wait(offer, node, kind, given)
        if trait and not isinstance(trait.head, str) and known is None:
            known = Type("dyn", (trait,))
        if known and not isinstance(known.head, str) and self.types.kind(known.head) == "enum":
            found = self.types.member(known.head, name, "type")
            if found and not isinstance(found.target, str):
                use = self.instance(found.target, {}, known.arguments or given)
                return use._replace(
                    site=self._value_site(
                        kind,
                        node,
                        found._replace(evidence="type-member")
                        if in_project(found.target) and not found.others
                        else found,
                    )
                )
        offers = path_offers(self.solver, self.scope, known, name) if known else []
        offers = [o for o in offers if not trait or trait.head == (o.trait or trait).head or o.impl is None]
        if offers and known:
            if len(offers) == 1:
                self.solver.unify(offers[0].subject, known)
            return self.offered([offer._replace(subject=known) for offer in offers], node, kind, given, "type-member")
        if kind != "call":
            # Such as `u8::MAX`.
            return Use(known if known and is_number(known.head) and name.isupper() and name != "BITS" else Variable())
        verdict = self.missed([known] if known else [], name, spelled, None, whole=known is not None)
        # A constructor of a type from outside nearly always gives that type.
        made = known if known and name in ("new", "default") and not in_project(known.head) else Variable()
        return Use(made, site=self.record(kind, node, verdict))

    def offered(self, offers: list[Offer], node: Node, kind: SiteKind, given: tuple[Value, ...], evidence: str) -> Use:
        """Record the use of an associated item, given those that tie for it."""
        offer, types, name = offers[0], self.types, word(node)
        subject = self.solver.peeled(offer.subject)
        one_trait = offer.trait and all(each.trait and each.trait.head == offer.trait.head for each in offers)
        if one_trait and offer.impl and offer.trait and positional(offer.trait):
            # The library may have further impls of a generic trait for its own types.
            shared = not in_project(offer.trait.head) and not (subject and in_project(subject.head))
            if (len(offers) > 1 or shared) and (general := open_trait(self.solver, offer, name)):
                return self._wait(general, node, kind, given)
        use = self.instance(offer.member, offer.mapping, given)
        if offer.impl and types.above(offer.member) == offer.impl:
            stated = self.solver.stated(offer.impl, offer.mapping)
            self.solver.require(stated)
            for bounded, bound in stated:
                if bound.head == "fn":
                    self.solver.unify(bounded, bound)
        members = list(dict.fromkeys(each.member for each in offers))
        if kind == "reference" and not in_project(offer.member):
            return use
        if len(members) > 1 and all(map(in_project, members)):
            if sum(types.is_active(each.member) and types.is_active(each.impl or each.member) for each in offers) > 1:
                return Use(Variable(), site=self.record(kind, node, self._several(members)))
            found = Found(offer.member, "conditional-definition", others=tuple(members[1:]))
            return use._replace(site=self.record_found(kind, node, found))
        if not in_project(offer.member):
            # A macro may have written the impl that takes the place of the outline's blanket one.
            unseen = offer.impl and not in_project(offer.impl) and name in ("from", "try_from", "default")
            evidence = "unseen-impl" if unseen and subject and in_project(subject.head) else "outside-type"
            return use._replace(site=self.record(kind, node, external(evidence, self.types.name_of(offer.member))))
        blanket = offer.impl and types.declared(offer.impl).head[0] == "<"
        evidence = "trait-bound" if offer.impl is None else "blanket-impl" if blanket else evidence
        if offer.impl and not blanket and subject and not in_project(subject.head):
            # The outline is not complete, and a method that it lacks would come first.
            evidence = "extension-method"
        site = self.record(kind, node, resolved(evidence, self.types.name_of(offer.member)))
        site.virtual = offer.impl is None and kind == "call"
        return use._replace(site=site)

    def _several(self, members: list[Handle], elsewhere: float = 0.0) -> Verdict:
        return ranked("several-impls", {self.types.name_of(member): 1.0 for member in members}, elsewhere)

    def _wait(self, offer: Offer, node: Node, kind: SiteKind, given: tuple[Value, ...]) -> Use:
        site = self.record(kind, node, external("outside-type"))
        site.tentative = kind == "reference"
        self.waiting.append((site, offer))
        return self.instance(offer.member, offer.mapping, given)._replace(site=site)

    def forwarded(self, node: Node, receiver: Value, output: Value) -> None:
        """Note the impl of another trait that a standard method hands its work to, as `into` does to `From`."""
        if (forward := _FORWARDS.get(word(node))) is None:
            return
        path, name = forward
        result, subject = self.solver.known(output), output
        if name == "fmt":
            subject = self.solver.peeled(receiver) or receiver
        elif name != "from" and result and result.arguments:
            subject = result.arguments[0]
        trait = Type(self.types.standard(path), (receiver,) if name.endswith("from") else ())
        if offer := trait_offer(self.solver, trait, subject, name):
            site = self.record("dispatch", node, external("forwarded", name))
            site.tentative = True
            self.waiting.append((site, offer))

    def choose_impls(self) -> None:
        solver = self.solver
        for site, offer in self.waiting:
            name = self.types.item(offer.member).name
            members = [each for each in implementations(solver, offer, name) if in_project(each)]
            subject, own = solver.known(offer.subject), self.types.name_of(offer.member)
            certain = offer.trait is None or all(solver.peeled(each) for each in positional(offer.trait))
            is_ours = in_project(offer.member) or (subject is not None and in_project(subject.head))
            if site.kind == "dispatch":
                if certain and len(members) == 1:
                    site.verdict = resolved("forwarded", self.types.name_of(members[0]))
            elif len(members) == 1 and (certain or is_ours):
                site.verdict = resolved("impl-choice", self.types.name_of(members[0]))
            elif members:
                site.verdict = self._several(members, 0.0 if is_ours else len(members))
            elif in_project(offer.member):
                site.verdict = resolved("trait-bound" if subject and solver.is_opaque(subject) else "trait-item", own)
                site.virtual = site.kind == "call"
            else:
                open_choice = subject is None and self.is_project_method(site.name)
                site.verdict = external(
                    "trait-item" if open_choice else "unseen-impl" if is_ours else "outside-type", own
                )
        self.waiting.clear()

    def missed(self, steps: list[Type], name: str, spelled: str, count: int | None, *, whole: bool) -> Verdict:
        """For a member that none of the receiver's types is known to have. `whole` says that they all are known."""
        if not whole or not steps:
            return self.guessed(name, spelled, count)
        types, last = self.types, steps[-1]
        # A macro may have written the impl, and then the trait's own item is the nearest symbol.
        declared = [each for each in types.posted(f"trait {name}") if in_project(each)]
        if visible := [each for each in declared if is_in_scope(self.solver, self.scope, types.above(each))]:
            return ranked("trait-item", dict.fromkeys(map(types.name_of, visible), 1.0), 2.0 * ("::" in last.head))
        is_ours = self.is_project_method(name)
        if in_project(last.head):
            traits = [trait.head for impl in types.impls(last.head) if (trait := types.trait_of(impl))]
            if any(isinstance(each, str) or types.name_of(each).startswith(_WIDE_TRAITS) for each in traits):
                return external("outside-base")
            return self.guessed(name, spelled, count) if is_ours else unresolved("undefined-name")
        # A type that is not in the outline may dereference to its argument.
        inner = [self.solver.peeled(each) for each in last.arguments] if "::" in last.head else []
        if is_ours and count is not None and any(each is None or in_project(each.head) for each in inner):
            return self.guessed(name, spelled, count)
        named = next((step for step in steps if step.head not in REFERENCES), last)
        has_name = named is last and (last.head in PRIMITIVES or "::" in types.name_of(last.head))
        spelling = f"{types.name_of(last.head)}::{name}" if has_name else None
        return external("outside-type" if is_ours else "foreign-name", spelling)

    def bind(self, node: Node | None, value: Value, mode: str = "") -> None:
        """Give the names in a pattern their types. `mode` is the reference through which the value is matched."""
        if node is None:
            return
        kind, inner, name = node.type, parts(node), word(node) if node.type in _BINDINGS else ""
        if name and not (name[0].isupper() and self.types.lookup(self.scope, name, "value")):
            self.locals[name] = Type(mode, (value,)) if mode else value
        elif kind == "ref_pattern" and inner:
            unique = inner[0].type == "mut_pattern"
            self.bind(inner[0].children[-1] if unique else inner[0], value, "&mut" if unique else "&")
        elif kind == "reference_pattern":
            known = self.solver.known(value)
            self.bind(node.children[-1], known.arguments[0] if known and known.head in REFERENCES else Variable())
        elif kind in ("or_pattern", "captured_pattern", "mut_pattern"):
            for each in inner:
                self.bind(each, value, "" if kind == "mut_pattern" else mode)
        else:
            while (known := self.solver.known(value)) and known.head in REFERENCES:
                value, mode = known.arguments[0], "&" if mode == "&" else str(known.head)
            self._take_apart(node, value, mode)

    def _take_apart(self, node: Node, value: Value, mode: str) -> None:
        kind, known = node.type, self.solver.known(value)
        inner = (
            [c for c in node.children if c.type == "_" or (c.is_named and c.type not in COMMENTS)]
            if kind.endswith("pattern")
            else []
        )
        if kind in PATHS or kind == "generic_pattern":
            self.solver.unify(self.path_use(node if kind in PATHS else inner[0], "reference").output, value)
        elif kind in ("tuple_struct_pattern", "struct_pattern"):
            use = self.path_use(inner[0], "reference", "type" if kind == "struct_pattern" else "value")
            self.solver.unify(use.output, value)
            if kind == "tuple_struct_pattern":
                self._bind_in_order(inner[1:], use.inputs or (), mode)
            for field in inner[1:] if kind == "struct_pattern" else ():
                name = field.child_by_field_name("name")
                words = {child.type for child in field.children}
                own_mode = mode if "ref" not in words else "&mut" if "mutable_specifier" in words else "&"
                held = (use.fields or {}).get(word(name)) or Variable()
                self.bind(field.child_by_field_name("pattern") or name, held, own_mode)
        elif kind == "tuple_pattern" and len(inner) == 1 and node.children[-2].type != ",":
            self.bind(inner[0], value, mode)
        elif kind == "tuple_pattern":
            self._bind_in_order(inner, known.arguments if known and known.head == "()" else (), mode)
        elif kind == "slice_pattern":
            element = known.arguments[0] if known and known.head in ("[]", "[;]") else Variable()
            for each in inner:
                self.bind(each, Type("[]", (element,)) if (each.text or b"").endswith(b"..") else element, mode)
        elif kind == "range_pattern":
            for each in inner:
                self._take_apart(each, value, mode)

    def _bind_in_order(self, patterns: list[Node], values: tuple[Value, ...], mode: str) -> None:
        skipped = 0
        for number, pattern in enumerate(patterns):
            if pattern.type == "remaining_field_pattern":
                skipped = len(values) - len(patterns)
            else:
                self.bind(
                    pattern, values[number + skipped] if 0 <= number + skipped < len(values) else Variable(), mode
                )
