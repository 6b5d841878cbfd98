"""Reads and writes of fields."""

from tree_sitter import Node

from edgewise.binding.doubts import Doubt
from edgewise.binding.sites import Verdict, resolved
from edgewise.languages.rust.associated import Use
from edgewise.languages.rust.declared import Type, Types, Value, Variable, substituted
from edgewise.languages.rust.guesses import Guesses
from edgewise.languages.rust.items import in_project
from edgewise.languages.rust.paths import Access
from edgewise.languages.rust.position import Origin, Position
from edgewise.languages.rust.recording import Recorder
from edgewise.languages.rust.terms import receiver_evidence, receiver_name, word


class Fields:
    def __init__(self, types: Types, at: Position, sites: Recorder, guesses: Guesses) -> None:
        self._types, self._items, self._at, self._sites, self._guesses = types, types.items, at, sites, guesses

    def of_receiver(self, node: Node, receiver: Value, mark: int, access: Access) -> Value:
        """`receiver.name`, where the receiver was evaluated since a mark in the trail."""
        frame, field = self._at.frame, node.child_by_field_name("field") or node
        name, chain = word(field), list(frame.solver.steps(receiver))
        found = self._first_field(chain, name)
        if found is None and (inner := frame.solver.wrapped(chain[-1])):
            found = self._first_field(list(frame.solver.steps(inner)), name)
            frame.trail.doubt(Doubt.LIBRARY_TYPE if found else 0)
        if found is None:
            last = chain[-1]
            is_open = last is None or frame.solver.is_opaque(last) or bool(last.arguments and "::" in last.head)
            if is_open and not name.isdigit():
                self._record(field, self._guesses.field(name, receiver_name(node.children[0])), access)
            return Variable()
        owner, value = found
        if not isinstance(owner.head, str) and in_project(owner.head):
            frame.trail.add(Origin("field", owner.head, name))
            if identifier := self._items[owner.head].fields[name].id:
                verdict = resolved(receiver_evidence(node.children[0]), identifier)
                self._record(field, verdict.doubted(frame.trail.doubts_since(mark)), access)
        return value

    def _first_field(self, chain: list[Type | None], name: str) -> tuple[Type, Value] | None:
        """The type that has the field, and the field's type. One that is private here is passed over."""
        frame = self._at.frame
        for step in filter(None, chain):
            if step.head == "()" and name.isdigit() and int(name) < len(step.arguments):
                return step, step.arguments[int(name)]
            if isinstance(step.head, str) or (field := self._items[step.head].fields.get(name)) is None:
                continue
            is_last = step is chain[-1] or not in_project(step.head)
            if field.public or is_last or self._types.modules.is_inside(frame.scope, step.head):
                declared = self._types.fields(step.head)[name]
                return step, substituted(declared, frame.solver.trait_mapping(step, step), fresh=True)
        return None

    def of_whole(self, whole: Use, name: Node, access: Access) -> Value:
        """A field that a struct's literal or pattern names."""
        if whole.item and in_project(whole.item) and (field := self._items[whole.item].fields.get(word(name))):
            self._at.frame.trail.add(Origin("field", whole.item, word(name)))
            self._record(name, resolved("type-member", field.id) if field.id else None, access)
        return (whole.fields or {}).get(word(name)) or Variable()

    def _record(self, name: Node, verdict: Verdict | None, access: Access) -> None:
        for kind in access:
            if verdict:
                self._sites.record(kind, name, verdict)
