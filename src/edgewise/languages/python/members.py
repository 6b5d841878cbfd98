"""The verdict for an attribute of a receiver that inference knows."""

from typing import Literal

from msgspec.structs import replace

from edgewise.binding.doubts import Doubt
from edgewise.binding.flow import STEP_EVIDENCE, UNKNOWN, Step
from edgewise.binding.project import remembered
from edgewise.binding.sites import Verdict, external, ranked, resolved, unaccounted, unresolved
from edgewise.languages.python import terms as t
from edgewise.languages.python import values as v
from edgewise.languages.python.classes import OUTSIDE, UNKNOWN_BASE
from edgewise.languages.python.inference import Inference
from edgewise.languages.python.library import SELF_CONTAINED
from edgewise.languages.python.shapes import Role
from edgewise.languages.python.values import Value, Values
from edgewise.syntax.facts import path_of

Aspect = Literal["code", "data"]
"""Which targets a site takes: functions and classes, or fields."""

_NEVER_ALIASES = frozenset({t.Constant, t.Container, t.Tuple, t.Typed})


class Lookup:
    """What the values of a receiver have under a name.

    `outside` holds the qualified name of each member that is not the project's, or "" if that is unknown. Some values
    may be `lost`, so that they tell nothing. A member is `doubtful` if an outside base comes before it. The lookup
    `tells` if it has found something, or that there is nothing to find.
    """

    __slots__ = ("code", "data", "doubtful", "has_field", "lost", "name", "outside", "receiver", "tells")

    def __init__(self, receiver: Values, name: str) -> None:
        self.receiver = receiver
        self.name = name
        self.code: list[str] = []
        self.data: list[str] = []
        self.outside: list[str] = []
        self.has_field = False
        self.lost = receiver.open
        self.doubtful = False
        self.tells = False


class Members:
    def __init__(self, inference: Inference) -> None:
        self.project = inference.project
        self._inference = inference
        self._declarations = inference.declarations
        self._classes = inference.classes

    def role(self, target: str) -> Role | None:
        function = self._declarations.function(target)
        return function.role if function else None

    def outside(self, evidence: str, name: str | None) -> Verdict:
        """For something that is not the project's. It is external only if a library is known to have it."""
        if name and not self._inference.modules.is_library(name.partition(".")[0]):
            return unaccounted(name)
        return external(evidence, name)

    @remembered(())
    def definitions(self, owner: str, name: str) -> tuple[str, ...]:
        """The functions or classes that a class binds to a name, through aliases; none if it is a field."""
        member, path = self._declarations.member(owner, name), path_of(owner)
        if member is None or not member.in_body:
            return ()
        table = self._declarations.terms(path)
        term = table[member.value]
        if type(term) is t.Defined:
            return (f"{path}::{term.local}",)
        may_be_alias = type(term) is not t.Variable or type(table[term.value]) not in _NEVER_ALIASES
        flow = self._inference.summary(path, member.value, 0) if may_be_alias else UNKNOWN
        functions = tuple(value.id for value in flow.values if isinstance(value, v.Function | v.Method))
        if functions and len(functions) == len(flow.values) and not flow.open and flow.step <= Step.ASSIGNED:
            return functions
        # `name = decorator(name)` leaves the definition the target.
        return (f"{path}::{term.local}",) if type(term) is t.Variable and term.redefines else ()

    def special_methods(self, class_id: str, name: str) -> tuple[str, ...]:
        found = self._classes.find(class_id, name)
        return self.definitions(found.owner, name) if found and found.in_project else ()

    def look_up(self, receiver: Values, name: str) -> Lookup:
        lookup = Lookup(receiver, name)
        for value in receiver.values:
            if isinstance(value, v.OBJECTS):
                self._look_up_in_class(lookup, value)
            elif (outside := _outside_member(value, name, receiver.step)) is not None:
                lookup.outside.append(outside)
            elif value != v.NONE:
                lookup.lost = True
        lookup.tells = bool(lookup.code or lookup.data or (not lookup.lost and (lookup.outside or lookup.has_field)))
        return lookup

    def _look_up_in_class(self, lookup: Lookup, value: v.Object) -> None:
        name = lookup.name
        found = self._classes.find_on(value, name)
        if found is None or found.owner == UNKNOWN_BASE:
            lookup.lost = True
            return
        lookup.doubtful |= found.doubtful
        if not found.in_project:
            lookup.outside.append(f"{found.owner[1:]}.{name}")
            return
        code = self.definitions(found.owner, name)
        for target in code:
            if target not in lookup.code:
                lookup.code.append(target)
        lookup.has_field |= not code
        field = self._classes.field(value.id if type(value) is v.Instance else found.owner, name)
        if field and field not in lookup.data:
            lookup.data.append(field)

    def verdict(self, lookup: Lookup, aspect: Aspect) -> Verdict:
        """For a lookup that tells."""
        targets = lookup.code if aspect == "code" else lookup.data
        doubts = lookup.receiver.doubts
        if targets:
            if len(targets) > 1 or lookup.outside:
                doubts |= Doubt.NARROWING
            if aspect == "data" and self._may_be_inherited(targets[0], lookup.name):
                doubts |= Doubt.LIBRARY_TYPE
            return self._of_targets(targets, lookup, aspect).doubted(doubts)
        if lookup.has_field or not lookup.outside:
            return unresolved("field-value")
        return self._of_outside(lookup).doubted(doubts if self._classes.roles(lookup.name) else 0)

    @remembered(False)
    def _may_be_inherited(self, field: str, name: str) -> bool:
        """Whether a field is only assigned on `self`, in a class whose base from the standard library may have it."""
        owner = field.rpartition(".")[0]
        member = self._declarations.member(owner, name)
        if member is None or member.in_body or member.annotated or name.startswith("_"):
            return False
        above = self._classes.find(owner, name, owner)
        return above is not None and above.owner != UNKNOWN_BASE and not v.is_third_party(above.owner[1:])

    def _of_outside(self, lookup: Lookup) -> Verdict:
        receiver, name = lookup.receiver, lookup.name
        qualified = lookup.outside[0] if len(set(lookup.outside)) == 1 else None
        if any(isinstance(value, v.OBJECTS) for value in receiver.values):
            return self.outside("outside-base", qualified)
        is_made = receiver.step != Step.DECLARED and any(map(v.is_third_party, lookup.outside))
        # A library's object may be a proxy for one of the project's.
        if is_made and name not in v.COMMON_MEMBERS and "method" in self._classes.roles(name):
            return replace(self.outside("outside-object", qualified), capped=True)
        return self.outside("outside-type" if receiver.step <= Step.ASSIGNED else "outside-flow", qualified)

    def _of_targets(self, targets: list[str], lookup: Lookup, aspect: Aspect) -> Verdict:
        step, name = lookup.receiver.step, lookup.name
        is_partial = lookup.lost or bool(lookup.outside)
        if len(targets) > 1 and step > Step.DECLARED:
            targets = self._common(targets, name, aspect)
        if is_partial and step > Step.DECLARED:
            roots = {self.root(target, name, aspect): 1.0 for target in targets}
            verdict = ranked("partial-flow", roots, (name in v.COMMON_MEMBERS) + 2.0 * bool(lookup.outside))
            return replace(verdict, capped=verdict.capped or lookup.lost)
        if len(targets) > 1 and step > Step.ASSIGNED:
            return ranked("flow-union", dict.fromkeys(targets, 1.0))
        if step >= Step.RETURNED and (root := self.root(targets[0], name, aspect)) != targets[0]:
            # It runs this override, but a declared type may well name the base.
            return ranked("flow-override", {targets[0]: 0.7 if step == Step.ARGUMENT else 2.5, root: 1.0})
        if len(targets) > 1 or is_partial:
            return resolved("union", *targets)
        return resolved("past-outside-base" if lookup.doubtful else STEP_EVIDENCE[step], *targets)

    def own(self, owner: str, name: str, aspect: Aspect) -> tuple[str, ...]:
        """The targets that a class itself has under a name."""
        if owner[0] == OUTSIDE:
            return ()
        if aspect == "code":
            return self.definitions(owner, name)
        field = self._classes.field(owner, name) if self._declarations.member(owner, name) else ""
        return (field,) if field else ()

    def root(self, target: str, name: str, aspect: Aspect) -> str:
        """The topmost member that a target overrides, or else itself."""
        above = reversed(self._order_around(target, aspect))
        return next((found[0] for base in above if (found := self.own(base, name, aspect))), target)

    def _common(self, targets: list[str], name: str, aspect: Aspect) -> list[str]:
        """The member that all of these override, which is what a declared type would name; else all of them."""
        orders = [self._order_around(target, aspect) for target in targets]
        shared = (owner for owner in orders[0] if all(owner in order for order in orders))
        return list(next(filter(None, (self.own(owner, name, aspect) for owner in shared)), targets))

    def _order_around(self, target: str, aspect: Aspect) -> tuple[str, ...]:
        """The order of the class that a target is a member of."""
        if aspect == "data":
            return self._classes.order(target.rpartition(".")[0])
        function = self._declarations.function(target)
        return self._classes.order(f"{path_of(target)}::{function.owner}") if function and function.owner else ()

    def hidden_in(self, class_id: str) -> list[tuple[str, str]]:
        """The neighbours in a class's order that have a method of one name, where neither derives from the other."""
        pairs: list[tuple[str, str]] = []
        last: dict[str, str] = {}
        for owner in self._classes.order(class_id):
            for name in () if owner[0] == OUTSIDE else self._declarations.member_names(owner):
                before = last.get(name)
                if before is None or self.definitions(owner, name):
                    last[name] = owner
                if before and owner not in self._classes.order(before):
                    pairs += zip(self.definitions(before, name), self.definitions(owner, name), strict=False)
        return [(method, base) for method, base in pairs if method != base]

    @remembered()
    def through_subclasses(self, value: v.Object, name: str, aspect: Aspect) -> Verdict | None:
        """For a mixin, or a base that counts on its subclasses: what they have under the name."""
        weights: dict[str, float] = {}
        elsewhere = 0.0
        for subclass in self._classes.subclasses(value.id):
            found = self._classes.find(subclass, name, value.id if type(value) is v.Super else "")
            targets = self.own(found.owner, name, aspect) if found else ()
            elsewhere += bool(found and not targets)
            for target in targets:
                weights[target] = weights.get(target, 0) + 1
        return ranked("subclass-member", weights, elsewhere) if weights else None


def _outside_member(value: Value, name: str, step: int) -> str | None:
    """The member's qualified name, or "" if that is unknown. None unless the value is surely of an outside type."""
    match value:
        case v.Foreign(qualified):
            pass
        case v.External(qualified) if not step or qualified.startswith(SELF_CONTAINED):
            pass  # An attribute of any other outside object may hold something of the project's.
        case v.Container(kind):
            qualified = f"builtins.{kind}" if v.members_of_built_in(f"builtins.{kind}") else ""
        case v.Tuple():
            qualified = "builtins.tuple"
        case _:
            return None
    return f"{qualified}.{name}" if qualified and "()" not in qualified else ""
