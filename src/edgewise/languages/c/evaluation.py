"""Runs a C++ file's steps in order. Each gives a type, and some give a site."""

from collections.abc import Callable

from edgewise.binding.sites import Site, SiteKind, resolved
from edgewise.languages.c import shapes, values
from edgewise.languages.c.calls import Called, Calls
from edgewise.languages.c.choices import Choices
from edgewise.languages.c.holders import Holders
from edgewise.languages.c.invocations import Invocations
from edgewise.languages.c.overloads import Values
from edgewise.languages.c.records import Records
from edgewise.languages.c.scopes import NOTHING, TYPE_KINDS, Scopes
from edgewise.languages.c.shapes import Step, Type
from edgewise.languages.c.values import DEPENDENT, Value
from edgewise.languages.c.view import View
from edgewise.languages.c.walk import Walk

_MOST_ARROWS = 4
_MOST_NAMED = 64


class Evaluation:
    def __init__(self, view: View, scopes: Scopes, choices: Choices, records: Records, holders: Holders) -> None:
        self.calls = Calls(view, scopes, choices)
        self._view, self._scopes, self._choices, self._records = view, scopes, choices, records
        self._walk = Walk(view, scopes, choices)
        self._invocations = Invocations(view, scopes, choices, self.calls, holders, self._walk)

    def run(self, number: int) -> list[Site]:
        """The sites of one step. Those before it must have run."""
        step = self._walk.go_to(number)
        self._walk.values[number] = _OPERATIONS[step.operation](self, step)
        return self._walk.sites

    def _type_ref(self, step: Step) -> None:
        walk, found = self._walk, self._walk.lookup(step, types=True)
        kind: SiteKind = "inherits" if step.operation == "inherits" else "type_ref"
        if entries := [entry for entry in found.entries if entry.kind != "namespace" and entry.id]:
            walk.site(kind, step, walk.named(entries, found, step))
        elif not found.entries and (kind == "inherits" or not step.arrow):
            # The parser takes the constants among a template's arguments for types.
            if (as_value := walk.lookup(step, types=False)).entries:
                walk.use_variable(step, as_value, False)
            elif (
                not self._constant(step)
                and (verdict := walk.outside(found, step.type)).evidence != "template-parameter"
            ):
                # A server cannot tell more of a type that is only declared.
                walk.site(kind, step, verdict, ask=not (found.outside and found.outside.certainty))

    def _constant(self, step: Step) -> bool:
        """Record the read of a macro that stands for a value, if the name is one."""
        view, name = self._view, step.type.name
        if step.type.owner:
            return False
        if not view.is_named(name):
            path = view.register_file(name)
            self._walk.access(step, resolved("import", f"{path}::{name}") if path else None, ask=False)
            return path is not None
        if macros := [entry for entry in view.seen(name) if entry.flags & shapes.VALUE]:
            self._walk.access(step, self._choices.choose(macros, view.guard(step.line)))
        return bool(macros)

    def _name(self, step: Step) -> Value | None:
        walk = self._walk
        if not step.type.owner and (verdict := self._choices.macro(step.type.name, step.line, ("word-macro",))):
            walk.site("reference", step, verdict, ask=False)
            return None
        found = walk.lookup(step, types=False)
        if "function" in found.kinds:
            if not (found.unseen and self._view.sees_all):
                functions = [entry for entry in found.entries[:_MOST_NAMED] if entry.kind == "function"]
                walk.functions[walk.number] = walk.site(
                    "reference", step, walk.named(functions, found, step), ask=False
                ).verdict
            return Value("()")
        if (not found.entries or found.unseen) and self._constant(step):
            return None
        if types := [entry for entry in found.entries if entry.kind in TYPE_KINDS and entry.id and not found.unseen]:
            walk.site("type_ref", step, walk.named(types, found, step))
        return walk.use_variable(step, found, bool(walk.this and walk.this.const))

    def _receiver(self, step: Step) -> Value | None:
        receiver = self._walk.operands(step)[0]
        for _ in range(_MOST_ARROWS if step.arrow else 0):
            if receiver is None or receiver.head == DEPENDENT.head:
                break
            if not receiver.record:
                return values.pointee(receiver)
            receiver = self._operator(receiver, "operator->", ())
        return receiver

    def _operator(self, receiver: Value, name: str, arguments: Values) -> Value | None:
        found = self._scopes.member(receiver, name)
        if "function" not in found.kinds:
            return None
        return self._run(self.calls.call(self.calls.overloads(found), arguments, None, (), receiver.const))

    def _run(self, operator: Called) -> Value | None:
        if operator.verdict.in_project and operator.verdict.evidence != "misfit":
            self._walk.implicit_call(operator.verdict, operator.function.name)
        return operator.result

    def _field(self, step: Step) -> Value | None:
        walk, receiver, name = self._walk, self._receiver(step), step.type.name
        if receiver and not receiver.record and receiver.head != DEPENDENT.head and not receiver.pointers:
            return values.library_member(receiver, name)
        found = self._scopes.member(receiver, name) if receiver and receiver.record else None
        if receiver and found and found.entries:
            return walk.use_variable(step, found, receiver.const)
        if not (found and found.outside and found.outside.head != DEPENDENT.head):
            spelled = walk.receiver_name(step)
            verdict = self.calls.field_by_name(name, spelled) or self._records.guess(name, spelled)[0]
            # Only an instantiation could say what a template's parameter is.
            walk.access(step, verdict, ask=receiver is None or bool(receiver.record))
        is_dependent = DEPENDENT.head in (
            (receiver and receiver.head),
            (found and found.outside and found.outside.head),
        )
        return DEPENDENT if is_dependent else None

    def _through(self, step: Step, operator: str, plain: Callable[[Value], Value | None]) -> Value | None:
        operands = self._walk.operands(step)
        value, arguments = operands[0], operands[1:]
        if value is None or value.head == DEPENDENT.head:
            return value
        return self._operator(value, operator, arguments) if value.record else plain(value)

    def _element(self, step: Step) -> Value | None:
        value, container = self._through(step, "begin", values.element), self._walk.operands(step)[0]
        if not (container and container.record):
            return value
        self._operator(container, "end", ())
        if not (value and value.record):
            return value and values.pointee(value)
        self._operator(value, "operator++", ())
        self._overloaded("operator!=", (value, value))
        return self._operator(value, "operator*", ())

    def _deduced(self, step: Step) -> Value | None:
        value, written = self._walk.operands(step)[0], step.type
        if value is None or value.pointers:
            return value
        value = value._replace(const=written.const or (value.const and bool(written.reference)), temporary=False)
        return value._replace(head="int") if value.head == "0" else value

    def _part(self, step: Step) -> Value | None:
        whole, number = self._walk.operands(step)[0], int(step.type.name)
        is_tuple = whole and whole.library_name in ("pair", "tuple") and number < len(whole.arguments)
        part = whole.arguments[number] if whole and is_tuple else None
        return part and part.at_most(values.INFERRED)

    def _arithmetic(self, step: Step) -> Value | None:
        operands, sign = self._walk.operands(step), step.type.name
        if any(each and each.record for each in operands):
            return self._overloaded(f"operator{sign}", operands)
        return values.arithmetic(sign, operands[0], operands[-1])

    def _effect(self, step: Step) -> None:
        operands = self._walk.operands(step)
        if any(each and each.record for each in operands):
            self._overloaded(f"operator{step.type.name}", operands)

    def _delete(self, step: Step) -> None:
        pointer = self._walk.operands(step)[0]
        self._invocations.destroy(values.pointee(pointer) if pointer and pointer.pointers else None, is_virtual=True)

    def _overloaded(self, name: str, operands: Values) -> Value | None:
        """What an operator gives, as a member of its first operand or else as a free function."""
        left = operands[0]
        if left and left.record and self.calls.overloads(self._scopes.member(left, name)).may_take(operands[1:]):
            return self._operator(left, name, operands[1:])
        found = self._scopes.lookup(self._walk.place, Type(name), False)
        # Unlike a function's name, an operator is not hidden by a member of the class around it.
        overloads = self.calls.overloads(self.calls.with_associated(NOTHING if found.owner else found, name, operands))
        value = None
        if overloads.may_take(operands):
            value = self._run(self.calls.call(overloads, operands, None, ()))
        return left if left and not left.record and name in ("operator<<", "operator>>") else value

    def _either(self, step: Step) -> Value | None:
        known = [each for each in self._walk.operands(step) if each and each.head not in ("0", "nullptr")]
        is_agreed = len(known) == 1 or (known and known[0].head == known[1].head)
        return known[0].at_most(values.INFERRED) if is_agreed else None


_OPERATIONS: dict[str, Callable[[Evaluation, Step], Value | None]] = {
    "type_ref": Evaluation._type_ref,
    "inherits": Evaluation._type_ref,
    "typed": lambda self, step: self._scopes.type(self._walk.place, step.type),
    "literal": lambda _, step: Value(
        values.NUMBERS.get(step.type.name, step.type.name), (), step.type.pointers, step.type.const, temporary=True
    ),
    "deduced": Evaluation._deduced,
    "this": lambda self, _: values.pointer_to(self._walk.this),
    "name": Evaluation._name,
    "field": Evaluation._field,
    "call": lambda self, step: self._invocations.call(step),
    "method": lambda self, step: self._invocations.method(step, self._receiver(step)),
    "invoke": lambda self, step: self._invocations.invoke(step),
    "new": lambda self, step: self._invocations.new(step),
    "construct": lambda self, step: self._invocations.construct(step),
    "initialise": lambda self, step: self._invocations.initialise(step),
    "dereference": lambda self, step: self._through(step, "operator*", values.pointee),
    "address": lambda self, step: values.pointer_to(self._walk.operands(step)[0]),
    "index": lambda self, step: self._through(step, "operator[]", values.subscript),
    "element": Evaluation._element,
    "part": Evaluation._part,
    "arithmetic": Evaluation._arithmetic,
    "effect": Evaluation._effect,
    "delete": Evaluation._delete,
    "either": Evaluation._either,
}
