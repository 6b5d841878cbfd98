"""The steps of C++ that call something: a function, a method, a constructor or a value."""

from edgewise.binding.sites import Verdict, external, resolved, unresolved
from edgewise.languages.c import shapes, values
from edgewise.languages.c.calls import Calls
from edgewise.languages.c.choices import Choices
from edgewise.languages.c.holders import Holders
from edgewise.languages.c.library import KEEPERS
from edgewise.languages.c.overloads import Values
from edgewise.languages.c.scopes import TYPE_KINDS, Found, Scopes
from edgewise.languages.c.shapes import Entry, Step
from edgewise.languages.c.values import DEPENDENT, DOUBTFUL, Value
from edgewise.languages.c.view import MACROS, View
from edgewise.languages.c.walk import EVIDENCE, Walk


class Invocations:
    def __init__(
        self, view: View, scopes: Scopes, choices: Choices, calls: Calls, holders: Holders, walk: Walk
    ) -> None:
        self._view, self._scopes, self._choices = view, scopes, choices
        self._calls, self._holders, self._walk = calls, holders, walk

    def method(self, step: Step, receiver: Value | None) -> Value | None:
        walk, name = self._walk, step.type.name
        arguments = walk.operands(step)[1:]
        if receiver is None or receiver.head == DEPENDENT.head or receiver.pointers:
            verdict = self._calls.by_name(name, True, len(arguments), walk.receiver_name(step))
            # Only an instantiation could say what a template's parameter is.
            self._call_site(step, verdict, len(arguments), ask=receiver is None)
            return receiver and DEPENDENT
        found = walk.lookup(step, types=False) if step.type.owner else self._scopes.member(receiver, name)
        if "function" in found.kinds:
            evidence = EVIDENCE[max(receiver.certainty, found.owner.certainty if found.owner else 0)]
            return self._functions(step, found, arguments, evidence, receiver)
        if found.entries:
            return self._variable_called(step, found, receiver.const, arguments, "field-value")
        outside = found.outside
        if outside and isinstance(outside.head, str) and outside.head != DEPENDENT.head:
            is_sure = values.is_standard(outside) and outside.certainty != DOUBTFUL
            evidence = "library-type" if is_sure else "outside-type" if self._view.is_named(name) else "foreign-name"
            self._call_site(step, external(evidence, f"{outside.head}::{name}"), len(arguments))
            return values.library_member(outside, name)
        if isinstance(receiver.head, Entry) and receiver.head.flags & shapes.PLAIN_C:
            walk.site("call", step, unresolved("field-value"), len(arguments))
        else:
            walk.site("call", step, self._calls.by_name(name, True, len(arguments)), len(arguments), ask=not outside)
        return None

    def _call_site(self, step: Step, verdict: Verdict, count: int, ask: bool = True) -> None:
        """A call that may be a library's."""
        self._walk.site("call", step, verdict, count, ask)
        if not verdict.in_project and step.type.name not in KEEPERS and not step.type.name.isupper():
            self._hand_over(step)

    def _hand_over(self, step: Step) -> None:
        """A function that is passed to a library runs on behalf of the place that passes it."""
        walk = self._walk
        for number in step.operands:
            if number >= 0 and walk.steps[number].operation == "address":
                number = walk.steps[number].operands[0]
            if (verdict := walk.functions.get(number)) and verdict.in_project:
                walk.site("dispatch", walk.steps[number], resolved("handed-over", verdict.targets[0]))
            elif number >= 0 and (value := walk.values[number]) and value.record:
                methods = [each for each in self._scopes.member(value, "operator()").entries if each.kind == "function"]
                if targets := sorted({next(iter(self._view.bodies(each))) for each in methods}):
                    self._dispatch(step, resolved("handed-over", *targets))

    def _functions(
        self, step: Step, found: Found, arguments: Values, evidence: str | None, receiver: Value | None
    ) -> Value | None:
        walk, const, here = self._walk, bool(receiver and receiver.const), self._view.guard(step.line)
        called = self._calls.call(self._calls.overloads(found), arguments, evidence, here, const, walk.given(step))
        site = walk.site("call", step, called.verdict, len(arguments), ask=not _is_dependent(arguments, called.verdict))
        if receiver and isinstance(receiver.head, Entry) and not step.type.owner and found.owner:
            # The class of a variable that is not a pointer or a reference is exactly its declared one.
            is_variable = step.operation == "method" and walk.steps[step.operands[0]].operation == "construct"
            site.virtual = not (is_variable and not step.arrow) and self._is_virtual(called.function, found.owner)
            site.receiver = receiver.head.id or None
        return called.result

    def _is_virtual(self, function: Entry, owner: Value) -> bool:
        inherited = (self._scopes.member(base, function.name) for base in self._scopes.ancestors(owner))
        return bool(function.flags & shapes.VIRTUAL) or any(found.has_virtual for found in inherited)

    def call(self, step: Step) -> Value | None:
        walk, view, named, arguments = self._walk, self._view, step.type, self._walk.operands(step)
        if not named.owner and not step.arrow and (verdict := self._choices.macro(named.name, step.line)):
            walk.site("call", step, verdict, len(arguments))
            return None
        found = walk.lookup(step, types=False)
        if not named.owner and not found.owner:
            found = self._calls.with_associated(found, named.name, arguments)
        if "function" in found.kinds:
            if found.unseen and view.sees_all and found.outside:
                self._call_site(step, external("outside-import", named.name), len(arguments))
                return None
            return self._functions(step, found, arguments, _evidence(found), walk.this if found.owner else None)
        if found.kinds & TYPE_KINDS:
            made = self._made(step, found, arguments)
            return made and made._replace(temporary=True)
        if found.entries:
            return self._variable_called(step, found, False, arguments, "variable-value")
        return None if step.arrow else self._library_call(step, found, arguments)

    def _library_call(self, step: Step, found: Found, arguments: Values) -> Value | None:
        named, given = step.type, self._walk.given(step)
        self._call_site(step, self._unfound(step, found), len(arguments), ask=found.outside != DEPENDENT)
        if named.name in ("make_unique", "make_shared") and given and given[0] and given[0].record:
            self._dispatch(step, self._constructor(step, given[0], arguments))
            self.destroy(given[0])
        if found.outside and found.outside.library_name == "numeric_limits":
            return values.library_member(found.outside, named.name)
        is_plain = not named.owner or named.owner.name == "std"
        return values.library_call(named.name, given, arguments) if is_plain else None

    def _unfound(self, step: Step, found: Found) -> Verdict:
        named, view = step.type, self._view
        if found.outside and found.outside.head == DEPENDENT.head and found.outside.certainty:
            return self._calls.by_name(named.name, True, len(step.operands))
        if not view.sees_all and not named.owner and (macros := view.unseen(named.name, (), MACROS)):
            return self._choices.weigh(macros)
        return self._walk.outside(found, named)

    def _constructor(self, step: Step, made: Value, arguments: Values) -> Verdict | None:
        """None if no declared constructor runs: the class has none, or this is an implicit copy."""
        constructors = self._calls.constructors(made)
        first = arguments[0] if len(arguments) == 1 else None
        if first and first.head is made.head and not first.pointers:
            constructors = constructors.copying
        if not constructors.fitting(len(arguments)):
            return None
        evidence = "doubtful-type" if made.certainty == DOUBTFUL else "constructor"
        return self._calls.call(constructors, arguments, evidence, self._view.guard(step.line)).verdict

    def _made(self, step: Step, found: Found, arguments: Values) -> Value | None:
        """`T(...)`, `T{...}` and `new T(...)`."""
        walk, made = self._walk, self._scopes.value_of(found, self._walk.place, step.type)
        entries = [entry for entry in found.entries if entry.kind in TYPE_KINDS and entry.id]
        if made and (record := made.record):
            verdict = self._constructor(step, made, arguments) or resolved("implicit-constructor", record.id)
            self._construction(step, verdict, arguments)
        elif entries:
            walk.site("type_ref", step, walk.named(entries, found, step), ask=False)
        else:
            self._call_site(step, walk.outside(found, step.type), len(arguments), ask=found.outside != DEPENDENT)
        return made

    def new(self, step: Step) -> Value | None:
        return values.pointer_to(self._made(step, self._walk.lookup(step, types=True), self._walk.operands(step)))

    def construct(self, step: Step) -> Value | None:
        made, arguments = self._scopes.type(self._walk.place, step.type), self._walk.operands(step)
        if made and made.record and (verdict := self._constructor(step, made, arguments)):
            self._construction(step, verdict, arguments)
        elif made and made.library_name in ("thread", "jthread"):
            self._hand_over(step)
        self.destroy(made)
        return made

    def destroy(self, value: Value | None, *, is_virtual: bool = False) -> None:
        """A variable's destructor runs on behalf of its declaration."""
        if not (value and value.record):
            return
        name = f"~{value.record.name}"
        if destructors := [each for each in self._scopes.member(value, name).entries if each.kind == "function"]:
            self._walk.implicit_call(self._choices.choose(destructors, ()), name).virtual = is_virtual

    def _construction(self, step: Step, verdict: Verdict, arguments: Values) -> None:
        """At a class's name a server gives the class, and at the opening bracket the constructor."""
        is_open = verdict.evidence not in ("constructor", "implicit-constructor")
        ask = is_open and bool(step.bracket) and not _is_dependent(arguments, verdict)
        self._walk.site("call", step, verdict, len(arguments), ask).ask_at = step.bracket

    def initialise(self, step: Step) -> None:
        """A base's or a delegated constructor is called by name, and a field's without."""
        found, arguments = self._walk.lookup(step, types=False), self._walk.operands(step)
        if found.kinds & TYPE_KINDS:
            self._made(step, found, arguments)
        elif (field := self._walk.use_variable(step, found, False, shapes.WRITE)) and field.record:
            written = found.entries[0].type
            if written and not written.reference:
                self._dispatch(step, self._constructor(step, field, arguments))

    def _dispatch(self, step: Step, verdict: Verdict | None) -> None:
        if verdict:
            self._walk.site("dispatch", step, verdict, ask=False)

    def invoke(self, step: Step) -> Value | None:
        operands = self._walk.operands(step)
        return self._value_called(step, operands[0], operands[1:], "local-value")

    def _variable_called(self, step: Step, found: Found, const: bool, arguments: Values, evidence: str) -> Value | None:
        held = self._walk.use_variable(step, found, const, shapes.READ)
        if not (held and held.record):
            self._dispatch(step, self._holders.of_variable(found.entries[0], len(arguments)))
        return self._value_called(step, held, arguments, evidence)

    def _value_called(self, step: Step, held: Value | None, arguments: Values, evidence: str) -> Value | None:
        found = self._scopes.member(held, "operator()") if held and held.record else None
        called = None
        if found is not None and "function" in found.kinds:
            called = self._calls.call(self._calls.overloads(found), arguments, "declared-type", ())
        if step.line:
            self._walk.site("call", step, unresolved(evidence), len(arguments))
            self._dispatch(step, called.verdict if called else None)
        return called.result if called else None


def _evidence(found: Found) -> str | None:
    """For a function that is called without a receiver."""
    if found.owner and found.owner.certainty == DOUBTFUL:
        return "doubtful-type"
    if found.unseen:
        return "only-definition"
    return "class-hierarchy" if found.owner else None


def _is_dependent(arguments: Values, verdict: Verdict) -> bool:
    """Whether the choice of an overload waits for a template's instantiation."""
    return verdict.evidence == "overload-guess" and any(each and each.head == DEPENDENT.head for each in arguments)
