"""The verdict for an attribute: found on a receiver that is known, or guessed for one that is not."""

from typing import NamedTuple

from edgewise.binding.flow import STEP_EVIDENCE, Flow, Step
from edgewise.binding.guessing import MOST_EXAMINED, Clues, guess, likeness
from edgewise.binding.project import remembered
from edgewise.binding.sites import Arguments, Verdict, external, ranked, resolved, unresolved
from edgewise.languages.python import terms as t
from edgewise.languages.python import values as v
from edgewise.languages.python.extraction import is_test_file
from edgewise.languages.python.inference import Inference, Value
from edgewise.languages.python.namespaces import OUTSIDE, UNKNOWN_BASE
from edgewise.languages.python.shapes import Use, last_name, member_key, name_key
from edgewise.syntax.facts import path_of


class Definer(NamedTuple):
    """A class with a member of some name. `role` is a function's, or `nested` for a class, or `field`."""

    owner: str
    role: str
    path: str
    type_name: str


class Surroundings(NamedTuple):
    """The file that is being bound."""

    path: str
    imports: frozenset[str]
    members_used: dict[int, list[str]]


class Members:
    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        self.project = inference.project

    @remembered(())
    def definers(self, name: str) -> tuple[Definer, ...]:
        posted = self.project.postings(member_key(name))
        return tuple(Definer(f"{p}::{local}", role, p, last_name(local)) for p, each in posted for local, role in each)

    @remembered(frozenset())
    def roles(self, name: str) -> frozenset[str]:
        """What the project's classes and modules have under a name; `global` is a module's."""
        in_modules = ["global"] if self.project.postings(name_key(name)) else []
        return frozenset([*(definer.role for definer in self.definers(name)), *in_modules])

    @remembered(())
    def definitions(self, owner: str, name: str) -> tuple[str, ...]:
        """The functions or classes that a class binds to a name, through aliases; none if it is a field."""
        path, shape = self.inference.class_shape(owner)
        if name not in shape.members:
            return ()
        flow = self.inference.summary(path, shape.members[name], 0)
        if flow.values and not flow.open and all(value[0] in (v.FUNCTION, v.BOUND) for value in flow.values):
            return tuple(value[1] for value in flow.values)
        term = self.project.interface(path).terms[shape.members[name]]
        interface = self.project.interface(path)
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
            elif tag in (v.FOREIGN, v.EXTERNAL):
                outside.append(f"{value[1]}.{name}" if value[1] else "")
            elif tag in (v.CONTAINER, v.TUPLE):
                kind = "tuple" if tag == v.TUPLE else value[1]
                outside.append(f"builtins.{kind}.{name}" if v.members_of_built_in(f"builtins.{kind}") else "")
            elif value != v.NONE:
                lost = True
        evidence = STEP_EVIDENCE[receiver.step]
        if targets:
            return self._of_targets(list(targets), receiver, name, lost or bool(outside), doubtful)
        if fields and not lost:
            return unresolved("field-value")
        if outside and not lost:
            of_base = any(value[0] in (v.INSTANCE, v.CLASS, v.SUPER) for value in receiver.values)
            evidence = (
                "outside-base" if of_base else "outside-type" if receiver.step <= Step.ASSIGNED else "outside-flow"
            )
            return external(evidence, outside[0] if len(set(outside)) == 1 else None)
        return None

    def _of_targets(self, targets: list[str], receiver: Flow, name: str, partial: bool, doubtful: bool) -> Verdict:
        if len(targets) > 1 and receiver.step > Step.DECLARED:
            targets = self._common(targets, name)
        if partial and receiver.step > Step.DECLARED:
            return ranked("partial-flow", dict.fromkeys(targets, 1.0))
        if len(targets) > 1 or partial:
            return resolved("union", *targets)
        return resolved("past-outside-base" if doubtful else STEP_EVIDENCE[receiver.step], *targets)

    def _common(self, targets: list[str], name: str) -> list[str]:
        """The method that all of these override, which is what a declared type would name; else all of them."""
        orders = [self.inference.order(owner) if (owner := self.owner_of(target)) else () for target in targets]
        for owner in orders[0]:
            if not owner.startswith(OUTSIDE) and all(owner in order for order in orders):
                if found := self.definitions(owner, name):
                    return list(found)
        return targets

    def owner_of(self, target: str) -> str:
        path, _, local = target.partition("::")
        function = self.project.interface(path).functions.get(local)
        return f"{path}::{function.owner}" if function and function.owner else ""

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

    def guessed(self, use: Use, here: Surroundings) -> Verdict:
        name, definers = use.name, self.definers(use.name)
        others = [other for other in here.members_used.get(use.receiver, ()) if other != name and other[:2] != "__"][:6]
        folder, in_test = here.path.rpartition("/")[0], is_test_file(here.path)

        def nearness(path: str) -> int:
            return 3 if path == here.path else 2 if path in here.imports else int(path.rpartition("/")[0] == folder)

        capped = len(definers) > MOST_EXAMINED
        if capped:
            near = (
                d
                for d in definers
                if d.path == here.path or d.path in here.imports or likeness(use.receiver_name, d.type_name) == 2
            )
            definers = tuple(near)[:MOST_EXAMINED]
        clues = []
        for definer in definers:
            found = self.definitions(definer.owner, name) if definer.role != "field" else ()
            if use.kind == "call" and (not found or definer.role == "property"):
                continue
            shared = sum(self._has(definer.owner, other) for other in others)
            missing = len(others) - shared
            clues.append(
                Clues(
                    found[0] if found else None,
                    definer.type_name,
                    nearness(definer.path),
                    shared,
                    missing,
                    self._overrides(definer.owner, name),
                    not found or self._fits(found[0], use.arguments),
                    not in_test and is_test_file(definer.path),
                )
            )
        common = [sum(other in members for other in others) for members in v.COMMON_TYPES if name in members]
        built_in = (max(common), len(others) - max(common)) if common else None
        return guess(use.receiver_name, clues, built_in, capped=capped)

    @remembered(False)
    def _has(self, owner: str, name: str) -> bool:
        member = self.inference.member(owner, name)
        return member is not None and not (member.doubtful and member.owner.startswith(OUTSIDE))

    @remembered(False)
    def _overrides(self, owner: str, name: str) -> bool:
        above = self.inference.member(owner, name, owner)
        return above is not None and not above.owner.startswith(OUTSIDE)

    def _fits(self, target: str, arguments: Arguments | None) -> bool:
        function = self.project.interface(path_of(target)).functions.get(target.partition("::")[2])
        return not arguments or not function or function.wrapped or arguments.misfit(function.parameters) is None
