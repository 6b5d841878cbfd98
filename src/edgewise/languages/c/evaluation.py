"""Runs a C++ file's steps in order. Each gives a type, and some give a site."""

from collections.abc import Callable

from edgewise.binding.sites import Arguments, Site, SiteKind, Verdict, external, resolved, unresolved
from edgewise.languages.c import shapes, values
from edgewise.languages.c.calls import Calls
from edgewise.languages.c.mentions import is_worth_asking
from edgewise.languages.c.overloads import Candidate, fits
from edgewise.languages.c.scopes import TYPE_KINDS, Found, Place, Scopes
from edgewise.languages.c.shapes import Entry, Step, Type
from edgewise.languages.c.values import DEPENDENT, DOUBTFUL, Value
from edgewise.languages.c.view import View

_BY_DOUBT = ("declared-type", "inferred-type", "doubtful-type")
_BY_WIDTH = ("double", "float", "unsigned long long", "long long", "unsigned long", "long", "unsigned")
_MOST_ARROWS = 4


class Evaluation:
    def __init__(self, view: View, scopes: Scopes, calls: Calls) -> None:
        self.sites: list[Site] = []
        self._view, self._scopes, self._calls = view, scopes, calls
        self._steps = view.body.steps
        self._places = [scopes.place(context) for context in view.body.contexts]
        self._values: list[Value | None] = []
        self._place = Place(())
        self._this: Value | None = None

    def run(self) -> None:
        for step in self._steps:
            self._place, self._this = self._places[step.context]
            self._values.append(_OPERATIONS[step.operation](self, step))

    def _operands(self, step: Step) -> list[Value | None]:
        return [self._values[number] if number >= 0 else None for number in step.operands]

    def _site(self, kind: SiteKind, step: Step, verdict: Verdict, count: int = -1, ask: bool = True) -> Site:
        source = self._view.body.contexts[step.context].source
        arguments = Arguments(count) if count >= 0 else None
        site = Site(kind, step.line, step.column, step.type.name, source, verdict, arguments)
        site.ask = ask and is_worth_asking(verdict)
        self.sites.append(site)
        return site

    def _given(self, step: Step) -> tuple[Value | None, ...]:
        return tuple(self._scopes.type(self._place, each) for each in step.type.arguments)

    def _lookup(self, step: Step, types: bool) -> Found:
        named = step.type
        return self._scopes.lookup(self._place, Type(named.name, owner=named.owner, arguments=named.arguments), types)

    def _named_verdict(self, entries: list[Entry], found: Found, step: Step) -> Verdict:
        mentions = self._calls.mentions
        if found.unseen:
            return mentions.weigh(dict.fromkeys(entries, 1.0))
        return mentions.choose(entries, self._view.guard(step.line))

    def _outside(self, found: Found, named: Type) -> Verdict:
        """The verdict on a name that lookup did not find in the project."""
        if found.outside and found.outside.head == DEPENDENT.head:
            return unresolved("template-parameter")
        name = "::".join(named.names())
        is_foreign = not self._view.is_named(named.name) or named.names()[0] == "std"
        return external("foreign-name" if is_foreign else "outside-import", name)

    def _type_ref(self, step: Step) -> None:
        found = self._lookup(step, types=True)
        kind: SiteKind = "inherits" if step.operation == "inherits" else "type_ref"
        if entries := [entry for entry in found.entries if entry.kind != "namespace" and entry.id]:
            self._site(kind, step, self._named_verdict(entries, found, step))
        elif not found.entries and (kind == "inherits" or not step.arrow):
            # A server cannot tell more of a type that is only declared, and the parser takes constants for types.
            verdict = self._outside(found, step.type)
            if verdict.outcome == "external" and not self._lookup(step, types=False).entries:
                self._site(kind, step, verdict, ask=not (found.outside and found.outside.doubt))

    def _name(self, step: Step) -> Value | None:
        if not step.type.owner and (verdict := self._calls.mentions.macro(step.type.name, step.line, ("word-macro",))):
            self._site("reference", step, verdict, ask=False)
            return None
        found = self._lookup(step, types=False)
        if functions := [entry for entry in found.entries if entry.kind == "function"]:
            if not found.unseen or shapes.is_header(self._view.path) or not self._view.complete:
                self._site("reference", step, self._named_verdict(functions, found, step), ask=False)
            return Value("()")
        if types := [entry for entry in found.entries if entry.kind in TYPE_KINDS and entry.id and not found.unseen]:
            self._site("type_ref", step, self._named_verdict(types, found, step))
        return self._variable(found, bool(self._this and self._this.const))

    def _variable(self, found: Found, const: bool) -> Value | None:
        variable = next((entry for entry in found.entries if entry.kind == "variable"), None)
        value = variable and self._scopes.type(self._scopes.place_of(variable, found.owner), variable.type)
        if not variable or not value:
            return DEPENDENT if found.outside == DEPENDENT else None
        is_part = found.owner and not value.pointers and not (variable.type and variable.type.reference)
        value = value._replace(const=True) if const and is_part and not variable.flags & shapes.MUTABLE else value
        return value.doubted(DOUBTFUL if found.unseen else found.owner.doubt if found.owner else 0)

    def _receiver(self, step: Step) -> Value | None:
        receiver = self._operands(step)[0]
        for _ in range(_MOST_ARROWS if step.arrow else 0):
            if receiver is None or receiver.head == DEPENDENT.head:
                break
            if not receiver.record:
                return values.pointee(receiver)
            receiver = self._operator(receiver, "operator->", [])
        return receiver

    def _operator(self, receiver: Value, name: str, arguments: list[Value | None]) -> Value | None:
        found = self._scopes.member(receiver, name)
        candidates: list[Candidate] = [(entry, found.owner) for entry in found.entries if entry.kind == "function"]
        return self._calls.call(candidates, arguments, None, (), receiver.const)[1] if candidates else None

    def _field(self, step: Step) -> Value | None:
        receiver = self._receiver(step)
        if receiver is None or receiver.head == DEPENDENT.head:
            return receiver
        if not receiver.record:
            return values.library_member(receiver, step.type.name)
        return self._variable(self._scopes.member(receiver, step.type.name), receiver.const)

    def _method(self, step: Step) -> Value | None:
        receiver, arguments, name = self._receiver(step), self._operands(step)[1:], step.type.name
        if receiver is None or receiver.head == DEPENDENT.head or receiver.pointers:
            before = self._steps[step.operands[0]] if step.operands[0] >= 0 else step
            verdict = self._calls.by_name(name, True, len(arguments), before.type.name)
            # Only an instantiation could say what a template's parameter is.
            self._site("call", step, verdict, len(arguments), ask=receiver is None)
            return receiver and DEPENDENT
        found = self._lookup(step, types=False) if step.type.owner else self._scopes.member(receiver, name)
        if any(entry.kind == "function" for entry in found.entries):
            evidence = _BY_DOUBT[max(receiver.doubt, found.owner.doubt if found.owner else 0)]
            return self._functions(step, found, arguments, evidence, receiver)
        if found.entries:
            return self._invoked(step, self._variable(found, receiver.const), arguments, "field-value")
        outside = found.outside
        if outside and isinstance(outside.head, str) and outside.head != DEPENDENT.head:
            is_sure = values.is_standard(outside) and outside.doubt != DOUBTFUL
            evidence = "library-type" if is_sure else "outside-type" if self._view.is_named(name) else "foreign-name"
            self._site("call", step, external(evidence, f"{outside.head}::{name}"), len(arguments))
            return values.library_member(outside, name)
        if isinstance(receiver.head, Entry) and receiver.head.flags & shapes.PLAIN_C:
            self._site("call", step, unresolved("field-value"), len(arguments))
        else:
            self._site("call", step, self._calls.by_name(name, True, len(arguments)), len(arguments), ask=not outside)
        return None

    def _functions(
        self, step: Step, found: Found, arguments: list[Value | None], evidence: str | None, receiver: Value | None
    ) -> Value | None:
        candidates: list[Candidate] = [(entry, found.owner) for entry in found.entries if entry.kind == "function"]
        const, here = bool(receiver and receiver.const), self._view.guard(step.line)
        verdict, result, function = self._calls.call(candidates, arguments, evidence, here, const, self._given(step))
        site = self._site("call", step, verdict, len(arguments), ask=not _is_dependent(arguments, verdict))
        if receiver and isinstance(receiver.head, Entry) and not step.type.owner and found.owner:
            before = self._steps[step.operands[0]] if step.operation == "method" else None
            # The class of a variable that is not a pointer or a reference is exactly its declared one.
            is_exact = before is not None and before.operation == "construct" and not step.arrow
            site.virtual = not is_exact and self._is_virtual(function, found.owner)
            site.receiver = receiver.head.id
        return result

    def _is_virtual(self, function: Entry, owner: Value) -> bool:
        inherited = (self._scopes.member(base, function.name).entries for base in self._scopes.ancestors(owner))
        return any(each.flags & shapes.VIRTUAL for entries in ([function], *inherited) for each in entries)

    def _call(self, step: Step) -> Value | None:
        named, arguments, view = step.type, self._operands(step), self._view
        if not named.owner and not step.arrow and (verdict := self._calls.mentions.macro(named.name, step.line)):
            self._site("call", step, verdict, len(arguments))
            return None
        found = self._lookup(step, types=False)
        if not named.owner and not found.owner:
            found = self._with_associated(found, named.name, arguments)
        if any(entry.kind == "function" for entry in found.entries):
            if found.unseen and view.complete and not shapes.is_header(view.path) and found.outside:
                self._site("call", step, external("outside-import", named.name), len(arguments))
                return None
            evidence = "only-definition" if found.unseen else "class-hierarchy" if found.owner else None
            evidence = "doubtful-type" if found.owner and found.owner.doubt == DOUBTFUL else evidence
            return self._functions(step, found, arguments, evidence, self._this if found.owner else None)
        if any(entry.kind in TYPE_KINDS for entry in found.entries):
            made = self._made(step, found, arguments)
            return made and made._replace(temporary=True)
        if found.entries:
            return self._invoked(step, self._variable(found, False), arguments, "variable-value")
        if step.arrow:
            return None
        self._site("call", step, self._unfound(step, found), len(arguments), ask=found.outside != DEPENDENT)
        given = self._given(step)
        if named.name in ("make_unique", "make_shared") and given and given[0] and given[0].record:
            self._dispatch(step, self._constructor(step, given[0], arguments))
        if found.outside and found.outside.library_name == "numeric_limits":
            return values.library_member(found.outside, named.name)
        is_plain = not named.owner or named.owner.name == "std"
        return values.library_call(named.name, given, arguments) if is_plain else None

    def _unfound(self, step: Step, found: Found) -> Verdict:
        named, view = step.type, self._view
        if found.outside and found.outside.head == DEPENDENT.head and found.outside.doubt:
            return self._calls.by_name(named.name, True, len(step.operands))
        may_see_more = not view.complete or shapes.is_header(view.path)
        if may_see_more and not named.owner and (macros := view.unseen(named.name, (), ("macro", "word-macro"))):
            return self._calls.mentions.weigh(macros)
        return self._outside(found, named)

    def _with_associated(self, found: Found, name: str, arguments: list[Value | None]) -> Found:
        """Argument-dependent lookup."""
        if any(entry.kind != "function" for entry in found.entries):
            return found
        types = [each for argument in arguments if argument for each in (argument, *argument.arguments) if each]
        types += [base for each in types for base in self._scopes.ancestors(each)]
        scopes = dict.fromkeys(self._scopes.namespace_of(each.head) for each in types if isinstance(each.head, Entry))
        more = [e for scope in scopes for e in self._view.seen(name, scope) if e.kind == "function"]
        return Found(list(dict.fromkeys(([] if found.unseen else found.entries) + more))) if more else found

    def _constructor(self, step: Step, made: Value, arguments: list[Value | None]) -> Verdict | None:
        """None if no declared constructor runs: the class has none, or this is an implicit copy."""
        constructors = self._scopes.constructors(made)
        first = arguments[0] if len(arguments) == 1 else None
        if first and first.head is made.head and not first.pointers:
            name = made.head.name if isinstance(made.head, Entry) else ""
            constructors = [each for each in constructors if [p.name for p in each[0].parameters[:1]] == [name]]
        if not any(fits(entry, len(arguments)) for entry, _ in constructors):
            return None
        evidence = "doubtful-type" if made.doubt == DOUBTFUL else "constructor"
        return self._calls.call(list(constructors), arguments, evidence, self._view.guard(step.line))[0]

    def _made(self, step: Step, found: Found, arguments: list[Value | None]) -> Value | None:
        """`T(...)`, `T{...}` and `new T(...)`."""
        made = self._scopes.value_of(found, self._place, step.type)
        entries = [entry for entry in found.entries if entry.kind in TYPE_KINDS and entry.id]
        if made and (record := made.record):
            verdict = self._constructor(step, made, arguments) or resolved("implicit-constructor", record.id)
            self._construction(step, verdict, arguments)
        elif entries:
            self._site("type_ref", step, self._named_verdict(entries, found, step), ask=False)
        else:
            self._site("call", step, self._outside(found, step.type), len(arguments), ask=found.outside != DEPENDENT)
        return made

    def _new(self, step: Step) -> Value | None:
        return values.pointer_to(self._made(step, self._lookup(step, types=True), self._operands(step)))

    def _construct(self, step: Step) -> Value | None:
        made, arguments = self._scopes.type(self._place, step.type), self._operands(step)
        if made and made.record and (verdict := self._constructor(step, made, arguments)):
            self._construction(step, verdict, arguments)
        return made

    def _construction(self, step: Step, verdict: Verdict, arguments: list[Value | None]) -> None:
        """At a class's name a server gives the class, and at the opening bracket the constructor."""
        is_open = verdict.evidence not in ("constructor", "implicit-constructor")
        ask = is_open and bool(step.bracket) and not _is_dependent(arguments, verdict)
        self._site("call", step, verdict, len(arguments), ask).ask_at = step.bracket

    def _initialise(self, step: Step) -> None:
        """A base's or a delegated constructor is called by name, and a field's without."""
        found, arguments = self._lookup(step, types=False), self._operands(step)
        if any(entry.kind in TYPE_KINDS for entry in found.entries):
            self._made(step, found, arguments)
        elif (field := self._variable(found, False)) and field.record:
            variable = found.entries[0].type
            if variable and not variable.reference:
                self._dispatch(step, self._constructor(step, field, arguments))

    def _dispatch(self, step: Step, verdict: Verdict | None) -> None:
        if verdict:
            self._site("dispatch", step, verdict, ask=False)

    def _invoke(self, step: Step) -> Value | None:
        held, *arguments = self._operands(step)
        return self._invoked(step, held, arguments, "local-value")

    def _invoked(self, step: Step, held: Value | None, arguments: list[Value | None], evidence: str) -> Value | None:
        found = self._scopes.member(held, "operator()") if held and held.record else Found([])
        candidates: list[Candidate] = [(entry, found.owner) for entry in found.entries if entry.kind == "function"]
        verdict, result = (
            self._calls.call(candidates, arguments, "declared-type", ())[:2] if candidates else (None, None)
        )
        if step.line:
            self._site("call", step, unresolved(evidence), len(arguments))
            self._dispatch(step, verdict)
        return result

    def _through(self, step: Step, operator: str, plain: Callable[[Value], Value | None]) -> Value | None:
        value, *arguments = self._operands(step)
        if value is None or value.head == DEPENDENT.head:
            return value
        return self._operator(value, operator, arguments) if value.record else plain(value)

    def _element(self, step: Step) -> Value | None:
        value = self._through(step, "begin", values.element)
        if value and (container := self._operands(step)[0]) and container.record:
            return self._operator(value, "operator*", []) if value.record else values.pointee(value)
        return value

    def _deduced(self, step: Step) -> Value | None:
        value, written = self._operands(step)[0], step.type
        if value is None or value.pointers:
            return value
        value = value._replace(const=written.const or (value.const and bool(written.reference)), temporary=False)
        return value._replace(head="int") if value.head == "0" else value

    def _part(self, step: Step) -> Value | None:
        whole, number = self._operands(step)[0], int(step.type.name)
        is_tuple = whole and whole.library_name in ("pair", "tuple") and number < len(whole.arguments)
        part = whole.arguments[number] if whole and is_tuple else None
        return part and part.doubted(values.INFERRED)

    def _arithmetic(self, step: Step) -> Value | None:
        operands, sign = self._operands(step), step.type.name
        left, right = operands[0], operands[-1]
        if any(each and each.record for each in operands):
            return self._overloaded(f"operator{sign}", operands)
        if sign == "+" and any(each and each.library_name == "string" for each in operands):
            return values.STRING._replace(temporary=True)
        if left and left.pointers:
            return Value("long") if right and right.pointers else left if right or sign == "+" else None
        if left and (sign in ("<<", ">>") or left.library_name == "iterator"):
            return left if left.library_name != "iterator" or sign == "+" else None
        if not left or not right or right.pointers:
            return right if right and right.pointers else None
        heads = ["int" if isinstance(each.head, Entry) or each.head == "0" else each.head for each in (left, right)]
        widest = next((name for name in _BY_WIDTH if name in heads), "int")
        return Value(widest) if all(head in values.NUMBERS.values() for head in heads) else None

    def _overloaded(self, name: str, operands: list[Value | None]) -> Value | None:
        """What an operator gives, as a member of its first operand or else as a free function."""
        left = operands[0]
        if left and left.record and (value := self._operator(left, name, operands[1:])):
            return value
        if left and not left.record and name in ("operator<<", "operator>>"):
            return left
        found = self._with_associated(self._scopes.lookup(self._place, Type(name), False), name, operands)
        fitting = (entry for entry in found.entries if fits(entry, len(operands)))
        free: list[Candidate] = [(entry, None) for entry in fitting if not entry.flags & shapes.MEMBER]
        return self._calls.call(free, operands, None, ())[1] if free else None

    def _either(self, step: Step) -> Value | None:
        known = [each for each in self._operands(step) if each and each.head not in ("0", "nullptr")]
        is_agreed = len(known) == 1 or (known and known[0].head == known[1].head)
        return known[0].doubted(values.INFERRED) if is_agreed else None


def _is_dependent(arguments: list[Value | None], verdict: Verdict) -> bool:
    """Whether the choice of an overload waits for a template's instantiation."""
    return verdict.evidence == "overload-guess" and any(each and each.head == DEPENDENT.head for each in arguments)


_OPERATIONS: dict[str, Callable[[Evaluation, Step], Value | None]] = {
    "type_ref": Evaluation._type_ref,
    "inherits": Evaluation._type_ref,
    "typed": lambda self, step: self._scopes.type(self._place, step.type),
    "literal": lambda _, step: Value(
        values.NUMBERS.get(step.type.name, step.type.name), (), step.type.pointers, step.type.const, temporary=True
    ),
    "deduced": Evaluation._deduced,
    "this": lambda self, _: values.pointer_to(self._this),
    "name": Evaluation._name,
    "field": Evaluation._field,
    "call": Evaluation._call,
    "method": Evaluation._method,
    "invoke": Evaluation._invoke,
    "new": Evaluation._new,
    "construct": Evaluation._construct,
    "initialise": Evaluation._initialise,
    "dereference": lambda self, step: self._through(step, "operator*", values.pointee),
    "address": lambda self, step: values.pointer_to(self._operands(step)[0]),
    "index": lambda self, step: self._through(step, "operator[]", values.subscript),
    "element": Evaluation._element,
    "part": Evaluation._part,
    "arithmetic": Evaluation._arithmetic,
    "either": Evaluation._either,
}
