"""The verdict for an attribute: found on a receiver that is known, or guessed for one that is not."""

from functools import cached_property, lru_cache

from msgspec import Struct
from msgspec.structs import replace

from edgewise.binding.flow import STEP_EVIDENCE, UNKNOWN, Flow, Step
from edgewise.binding.guessing import MOST_EXAMINED, Clues, guess, likeness
from edgewise.binding.project import remembered
from edgewise.binding.sites import Arguments, Verdict, external, ranked, resolved, unresolved
from edgewise.languages.python import terms as t
from edgewise.languages.python import values as v
from edgewise.languages.python.extraction import is_test_file
from edgewise.languages.python.inference import Inference, Value
from edgewise.languages.python.library import SELF_CONTAINED
from edgewise.languages.python.namespaces import OUTSIDE, UNKNOWN_BASE
from edgewise.languages.python.shapes import Function, Table, Use, base_key, last_name, member_key
from edgewise.syntax.facts import Parameter, path_of

_MOST_NAMED = 400


class Definer(Struct, frozen=True, gc=False):
    """A class with a member of some name. `target` is None for a field, and `root` is what it overrides.

    `parameters` is None where a call cannot be checked against them. An `open` class has a base with unknown members.
    """

    owner: str
    target: str | None
    is_property: bool
    path: str
    folder: str
    type_name: str
    root: str | None
    in_test: bool
    subtypes: int
    parameters: tuple[Parameter, ...] | None
    open: bool


class Surroundings:
    """The file that is being bound."""

    def __init__(self, path: str, imports: list[str], uses: list[Use]) -> None:
        self.path = path
        self.folder = path.rpartition("/")[0]
        self.in_test = is_test_file(path)
        self.imports = frozenset(imports)
        self._uses = uses

    @cached_property
    def members_used(self) -> dict[int, dict[str, None]]:
        """For each receiver's term, the attributes that the file reads on it."""
        used: dict[int, dict[str, None]] = {}
        for use in self._uses:
            if use.receiver > t.ANYTHING and use.kind != "store" and use.name[:2] != "__":
                used.setdefault(use.receiver, {})[use.name] = None
        return used


class Members:
    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        self.project = inference.project

    @remembered(frozenset())
    def roles(self, name: str) -> frozenset[str]:
        """What the project's classes and modules have under a name."""
        return frozenset(role for _, posted in self.project.postings(member_key(name)) for _, role in posted)

    @remembered(())
    def _owners(self, name: str, with_fields: bool) -> tuple[tuple[str, str, str], ...]:
        """The file, name and id of each class with such a member."""
        return tuple(
            (path, last_name(local), f"{path}::{local}")
            for path, posted in self.project.postings(member_key(name))
            for local, role in posted
            if local and (with_fields or role != "field")
        )

    @remembered(())
    def _definers(self, name: str, with_fields: bool) -> tuple[Definer, ...]:
        return tuple(self._definer(owner, name) for _, _, owner in self._owners(name, with_fields))

    @remembered()
    def _definer(self, owner: str, name: str) -> Definer:
        path, found = path_of(owner), self.definitions(owner, name)
        function = self.function(found[0]) if found else None
        root = self._root(found[0], name) if found else None
        return Definer(
            owner,
            found[0] if found else None,
            function is not None and function.role == "property",
            path,
            path.rpartition("/")[0],
            last_name(owner),
            root if found and root != found[0] else None,
            is_test_file(path),
            self._subtype_count(last_name(owner)),
            function.parameters if function and not function.wrapped else None,
            any(b.startswith(OUTSIDE) and v.members_of_built_in(b[1:]) is None for b in self.inference.order(owner)),
        )

    @remembered(0)
    def _subtype_count(self, class_name: str) -> int:
        return sum(len(classes) for _, classes in self.project.postings(base_key(class_name)))

    def _root(self, target: str, name: str) -> str:
        """The topmost method that a target overrides, or else itself."""
        owner = self.owner_of(target)
        above = (
            base for base in reversed(self.inference.order(owner) if owner else ()) if not base.startswith(OUTSIDE)
        )
        return next((found[0] for base in above if (found := self.definitions(base, name))), target)

    def function(self, target: str) -> Function | None:
        path, _, local = target.partition("::")
        return self.project.interface(path).functions.get(local)

    @remembered(())
    def definitions(self, owner: str, name: str) -> tuple[str, ...]:
        """The functions or classes that a class binds to a name, through aliases; none if it is a field."""
        path, shape = self.inference.class_shape(owner)
        if name not in shape.members:
            return ()
        interface = self.project.interface(path)
        term = interface.terms[shape.members[name]]
        if term[0] == t.DEFINED:
            return (f"{path}::{term[2]}",)
        flow = self.inference.summary(path, shape.members[name], 0) if _may_be_alias(interface.terms, term) else UNKNOWN
        if (
            flow.values
            and not flow.open
            and flow.step <= Step.ASSIGNED
            and all(value[0] in (v.FUNCTION, v.BOUND) for value in flow.values)
        ):
            return tuple(value[1] for value in flow.values)
        # `name = decorator(name)` leaves the definition the target.
        is_defined = term[0] in (t.DEFINED, t.VARIABLE) and (
            term[2] in interface.functions or term[2] in interface.classes
        )
        return (f"{path}::{term[2]}",) if is_defined else ()

    def on_known(self, receiver: Flow, name: str) -> Verdict | None:
        """None if the receiver's values do not tell."""
        targets: dict[str, None] = {}
        outside: list[str] = []
        lost, doubtful, fields = receiver.open, False, False
        for value in receiver.values:
            tag = value[0]
            if tag in (v.INSTANCE, v.CLASS, v.SUPER):
                member = self.inference.member_of(value, name)
                if member is None or member.owner == UNKNOWN_BASE:
                    lost = True
                    continue
                doubtful |= member.doubtful
                if member.owner.startswith(OUTSIDE):
                    outside.append(f"{member.owner[1:]}.{name}")
                elif found := self.definitions(member.owner, name):
                    targets.update(dict.fromkeys(found))
                else:
                    fields = True
            elif tag == v.FOREIGN or (tag == v.EXTERNAL and (not receiver.step or value[1].startswith(SELF_CONTAINED))):
                # An attribute of any other outside object may hold something of the project's.
                outside.append(f"{value[1]}.{name}" if value[1] and "()" not in value[1] else "")
            elif tag in (v.CONTAINER, v.TUPLE):
                kind = "tuple" if tag == v.TUPLE else value[1]
                outside.append(f"builtins.{kind}.{name}" if v.members_of_built_in(f"builtins.{kind}") else "")
            elif value != v.NONE:
                lost = True
        evidence = STEP_EVIDENCE[receiver.step]
        if targets:
            return self._of_targets(list(targets), receiver, name, lost, bool(outside), doubtful)
        if fields and not lost:
            return unresolved("field-value")
        if outside and not lost:
            of_base = any(value[0] in (v.INSTANCE, v.CLASS, v.SUPER) for value in receiver.values)
            evidence = (
                "outside-base" if of_base else "outside-type" if receiver.step <= Step.ASSIGNED else "outside-flow"
            )
            verdict = external(evidence, outside[0] if len(set(outside)) == 1 else None)
            is_made = not of_base and receiver.step != Step.DECLARED and any(map(v.is_third_party, outside))
            # A library's object may be a proxy for one of the project's.
            is_doubtful = is_made and name not in v.COMMON_MEMBERS and "method" in self.roles(name)
            return replace(verdict, evidence="outside-object", capped=True) if is_doubtful else verdict
        return None

    def _of_targets(
        self, targets: list[str], receiver: Flow, name: str, lost: bool, outside: bool, doubtful: bool
    ) -> Verdict:
        """The receiver may also be something that was `lost` on the way, or of an `outside` type."""
        partial = lost or outside
        if len(targets) > 1 and receiver.step > Step.DECLARED:
            targets = self._common(targets, name)
        if partial and receiver.step > Step.DECLARED:
            roots = {self._root(target, name): 1.0 for target in targets}
            verdict = ranked("partial-flow", roots, (name in v.COMMON_MEMBERS) + 2.0 * outside)
            return replace(verdict, capped=verdict.capped or lost)
        if len(targets) > 1 and receiver.step > Step.ASSIGNED:
            return ranked("flow-union", dict.fromkeys(targets, 1.0))
        if receiver.step >= Step.RETURNED and (root := self._root(targets[0], name)) != targets[0]:
            # It runs this override, but a declared type may well name the base.
            return ranked("flow-override", {targets[0]: 0.7 if receiver.step == Step.ARGUMENT else 2.5, root: 1.0})
        if len(targets) > 1 or partial:
            return resolved("union", *targets)
        return resolved("past-outside-base" if doubtful else STEP_EVIDENCE[receiver.step], *targets)

    def _common(self, targets: list[str], name: str) -> list[str]:
        """The method that all of these override, which is what a declared type would name; else all of them."""
        orders = [self.inference.order(owner) if (owner := self.owner_of(target)) else () for target in targets]
        shared = (o for o in orders[0] if not o.startswith(OUTSIDE) and all(o in order for order in orders))
        return list(next(filter(None, (self.definitions(owner, name) for owner in shared)), targets))

    def hidden_in(self, class_id: str) -> list[tuple[str, str]]:
        """The neighbours in a class's order that have a method of one name, where neither derives from the other."""
        pairs: list[tuple[str, str]] = []
        last: dict[str, str] = {}
        for owner in self.inference.order(class_id):
            for name in () if owner.startswith(OUTSIDE) else self.inference.class_shape(owner)[1].members:
                before, last[name] = last.get(name), owner
                if before and owner not in self.inference.order(before):
                    pairs += zip(self.definitions(before, name), self.definitions(owner, name), strict=False)
        return [(method, base) for method, base in pairs if method != base]

    def owner_of(self, target: str) -> str:
        function = self.function(target)
        return f"{path_of(target)}::{function.owner}" if function and function.owner else ""

    @remembered()
    def through_subclasses(self, value: Value, name: str) -> Verdict | None:
        """For a mixin, or a base that counts on its subclasses: what they have under the name."""
        weights: dict[str, float] = {}
        elsewhere = 0.0
        for subclass in self.inference.subclasses(value[1]):
            member = self.inference.member(subclass, name, value[1] if value[0] == v.SUPER else "")
            found = self.definitions(member.owner, name) if member and not member.owner.startswith(OUTSIDE) else ()
            elsewhere += bool(member and not found)
            for target in found:
                weights[target] = weights.get(target, 0) + 1
        return ranked("subclass-member", weights, elsewhere) if weights else None

    def guessed(self, use: Use, here: Surroundings, origin: Flow) -> Verdict:
        """`origin` is what the receiver was got from. A class that hands something out mostly hands out its own."""
        name, is_call, arguments = use.name, use.kind == "call", use.arguments
        made_by = [self.inference.member(value[1], name) for value in origin.values if value[0] == v.CLASS]
        named = [last_name(member.owner) for member in made_by if member and not member.owner.startswith(OUTSIDE)]
        hint = named[0] if named else use.receiver_name
        others = frozenset([other for other in here.members_used.get(use.receiver, ()) if other != name][:6])
        owners = self._owners(name, not is_call)
        capped = len(owners) > MOST_EXAMINED
        if capped:
            near = [owner for path, _, owner in owners if path == here.path or path in here.imports]
            alike = [owner for _, type_name, owner in owners[:_MOST_NAMED] if likeness(hint, type_name) == 2]
            chosen = list(dict.fromkeys(near + alike))[:MOST_EXAMINED]
            definers = tuple(self._definer(owner, name) for owner in chosen)
        else:
            definers = self._definers(name, not is_call)
        if others:
            # A member that only other classes of the project have is likely a subclass's, and tells nothing.
            had = v.COMMON_MEMBERS.intersection(others).union(*(others & self._all_members(d.owner) for d in definers))
            others = had | {other for other in others - had if not self.roles(other)}
        clues, caller = [], f"{here.path}::{use.source}"
        for each in definers:
            if is_call and (each.is_property or not each.target):
                continue
            shared = len(others & self._all_members(each.owner)) if others else 0
            nearness = 3 if each.path == here.path else 2 if each.path in here.imports else each.folder == here.folder
            fits = arguments is None or each.parameters is None or _fits(arguments, each.parameters)
            missing = 0 if each.open else len(others) - shared
            known = nearness, shared, missing, bool(each.root), fits, each.in_test and not here.in_test
            clues.append(Clues(each.target, each.type_name, *known, each.root, each.subtypes, each.target == caller))
        common = [len(others & members) for members in v.COMMON_TYPES if name in members]
        built_in = (max(common), len(others) - max(common)) if common else None
        return guess(hint, clues, built_in, capped=capped)

    @remembered(frozenset())
    def _all_members(self, class_id: str) -> frozenset[str]:
        shape = self.inference.class_shape(class_id)[1]
        inherited = (
            v.members_of_built_in(base[1:]) or () if base.startswith(OUTSIDE) else self._all_members(base)
            for base in self.inference.bases(class_id)
        )
        return frozenset().union(shape.members, shape.fields, *inherited)


def _may_be_alias(table: Table, term: t.Term) -> bool:
    return term[0] != t.VARIABLE or table[term[1][0]][0] not in (t.BUILT, t.NONE, t.CONTAINER, t.TUPLE, t.TYPED)


@lru_cache(maxsize=16_384)
def _fits(arguments: Arguments, parameters: tuple[Parameter, ...]) -> bool:
    return arguments.misfit(parameters) is None
