"""What can only be settled once all of a file is known: the values of variables, assigned members, and traits."""

import re

from edgewise.binding.terms import Ref
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.conventions import TAKING
from edgewise.languages.typescript.paths import is_test_file
from edgewise.languages.typescript.reading.table import ScopedTable, members_of
from edgewise.languages.typescript.reading.walk import Attachment, Naming, Walk, mark
from edgewise.syntax.facts import Definition, SymbolKind

_ENTRY = re.compile(rb"\A#!|require\.main\s*===?\s*module|import\.meta\.main")
_CALLBACK_NAME = re.compile(r"_?(?:on|handle)[A-Z]|.*(?:[cC]allback|[hH]andler|[lL]istener)s?$|fn$|cb$")
_DEEPEST_CONSTANT = 6
_DEEPEST_HOLDER = 5


def apply_assignments(walk: Walk) -> list[Ref]:
    """Returns the shapes of the methods that are assigned to something from elsewhere."""
    table, notes = walk.table, walk.notes
    for target, value in notes.assignments:
        term = table.at(target)
        if isinstance(term, t.Variable | t.Parameter):
            _add_value(walk, term, value)
    if walk.typed:
        # There, an assignment at the top of the file declares a member, and those in functions only fill it.
        notes.attachments.sort(key=lambda each: not table.get(each.variable, t.Variable).fixed)
    additions = [addition for attachment in notes.attachments if (addition := _attach(walk, attachment))]
    for prototype, base in notes.prototypes:
        if (holder := table.holder(prototype)) and not holder[1]:
            holder[0].bases.append(base)
    notes.stores = [(container, value) for container, value in notes.stores if not _store(walk, container, value)]
    return additions


def _add_value(walk: Walk, term: t.Variable | t.Parameter, value: Ref) -> None:
    if value in term.values:
        return
    is_open = False
    if isinstance(term, t.Variable):
        term.fixed &= not term.values and not term.local
        is_open = not term.values or walk.terms[term.values[0]] == t.NULL
    # In TypeScript the first value fixes the type.
    if not term.declared and (not walk.typed or is_open):
        term.values.append(value)
    elif isinstance(term, t.Variable):
        term.given.append(value)


def _attach(walk: Walk, attachment: Attachment) -> Ref:
    """Make an assigned member part of its holder, or else return a shape of its own if it is a method."""
    receiver, name, ref = attachment
    given, holder = walk.table.get(ref, t.Variable), walk.table.holder(receiver)
    if holder is None:
        if given.role != "definition":
            return 0
        owner = walk.symbols[given.symbol].qualified_name.split(".")[-2:][0]
        return walk.add(t.Shape("object", name=owner, members={name: [ref]}))
    shape, static = holder
    members = members_of(shape, static)
    known = walk.terms[members[name][0]] if members.get(name) else None
    if known is None:
        # TypeScript adds members by assignment to functions alone.
        if not walk.typed or (static and shape.kind == "class"):
            members[name] = [ref]
    elif isinstance(known, t.Variable) and known.role == "field" and not _is_rebinding(walk, name, given):
        is_blank = not known.declared and all(walk.terms[each] == t.NULL for each in known.values)
        if is_blank and given.fixed and not known.symbol:
            members[name] = [ref]
        else:
            known.declared = known.declared or given.declared
            _add_value(walk, known, given.values[0])
            walk.notes.second_assignments.append((members[name][0], ref))
    return 0


def _is_rebinding(walk: Walk, name: str, given: t.Variable) -> bool:
    """Whether the assignment is `this.name = this.name.bind(this)`."""
    call = walk.terms[given.values[0]]
    bind = walk.terms[call.callee] if isinstance(call, t.Call) else None
    if not isinstance(bind, t.Member) or bind.name != "bind":
        return False
    bound = walk.terms[bind.receiver]
    return isinstance(bound, t.Member | t.Global) and bound.name == name


def _store(walk: Walk, container: Ref, value: Ref) -> bool:
    """Put a value into a container, if this file declares that."""
    term = walk.table.at(container)
    if isinstance(term, t.Index):
        # A table of lists holds what its lists do.
        if may_hold_code(walk.table, value):
            _store(walk, term.receiver, walk.add(t.Combination("list", (value,))))
        return True
    if isinstance(term, t.Member) and (holder := walk.table.holder(term.receiver)):
        term = walk.terms[members_of(*holder).get(term.name, [0])[0]]
    if isinstance(term, t.Variable) and value not in term.contents:
        term.contents.append(value)
    return isinstance(term, t.Variable)


def hide_typed_values(walk: Walk) -> None:
    """A declared type hides a value from other files, unless that may be a function or hold some."""
    table = walk.table

    def with_code(refs: list[Ref]) -> list[Ref]:
        return [ref for ref in refs if may_hold_code(table, ref)]

    for term in walk.terms:
        if type(term) is t.Variable:
            if term.declared and term.role != "definition":
                term.given += term.values
                # The one value of a local variable narrows its type.
                is_narrowed = term.role == "variable" and term.local and term.fixed
                term.values, term.contents = term.values if is_narrowed else [], with_code(term.contents)
            term.given = with_code(term.given) if term.given else term.given
        elif type(term) is t.Function and term.returns and term.results:
            term.results = with_code(term.results)


def may_hold_code(table: ScopedTable, ref: Ref, depth: int = _DEEPEST_HOLDER) -> bool:
    """Whether a value may be a function that has a symbol, or a table of such, as far as its own file shows."""
    term = table.at(ref)
    inner: list[Ref] | tuple[Ref, ...] = ()
    if isinstance(term, t.Function):
        return bool(term.symbol)
    if isinstance(term, t.Import):
        return term.name not in (t.WHOLE, t.REQUIRED) and not term.name.isupper()
    if isinstance(term, t.Parameter):
        declared = table.at(term.declared)
        return not term.declared or isinstance(declared, t.Function | t.Reference | t.Combination)
    if isinstance(term, t.Member):
        return isinstance(table.at(term.receiver), t.This | t.Import) or bool(_CALLBACK_NAME.match(term.name))
    if isinstance(term, t.Variable):
        if term.role in ("definition", "wrapped"):
            return True
        inner = [*term.values, *term.given, *term.contents]
    elif isinstance(term, t.Shape):
        if term.kind != "object":
            return term.kind == "class"
        inner = [*term.bases, *(each for refs in term.members.values() for each in refs)]
    elif isinstance(term, t.Call):
        inner = _carried_by(table, term)
    elif isinstance(term, t.Combination):
        inner = term.parts
    elif isinstance(term, t.Merged):
        inner = term.declarations
    elif isinstance(term, t.Index):
        inner = (term.receiver,)
    elif isinstance(term, t.Asserted):
        inner = (term.value,)
    return depth > 0 and any(may_hold_code(table, each, depth - 1) for each in inner)


def _carried_by(table: ScopedTable, call: t.Call) -> list[Ref]:
    """What a call may hand on: a bound method, a table's entry, or what a container or a wrapper is made of."""
    callee = table.at(call.callee)
    if isinstance(callee, t.Member) and (callee.name == "bind" or callee.name in TAKING):
        return [callee.receiver]
    return [each for each in call.arguments if not isinstance(table.at(each), t.Parameter | t.Member | t.Variable)]


def define_members(walk: Walk) -> None:
    """Give symbols to the fields that JavaScript's classes are assigned, and to the members of constant objects."""
    module = walk.definitions.module
    exported = [walk.offers.commonjs, *walk.offers.exports.get("default", ()), *walk.offers.exports.get(t.REQUIRED, ())]
    for term in list(walk.terms):
        if isinstance(term, t.Shape) and term.kind == "class" and term.symbol:
            _define_fields(walk, term, walk.symbols[term.symbol], _DEEPEST_CONSTANT)
        elif isinstance(term, t.Variable) and term.role == "variable" and term.symbol:
            _define_in_value(walk, term, walk.symbols[term.symbol], _DEEPEST_CONSTANT)
    for term in map(walk.table.at, exported):
        if isinstance(term, t.Variable) and not term.symbol:
            _define_in_value(walk, term, module, _DEEPEST_CONSTANT)
    _add_second_places(walk)


def _define_in_value(walk: Walk, holder: t.Variable, parent: Definition, depth: int) -> None:
    # What is assigned to a value from elsewhere may well be a member that it has already.
    is_own = not holder.symbol or all(isinstance(walk.terms[ref], t.Combination) for ref in holder.values)
    for ref in () if holder.declared or not depth else (*holder.values[:1], holder.attached if is_own else 0):
        for literal in _literals_in(walk, ref):
            _define_fields(walk, literal, parent, depth - 1)


def _literals_in(walk: Walk, ref: Ref) -> list[t.Shape]:
    """The object literal that a value is, as it is or frozen. Of a component or a store, it is the options."""
    value = walk.terms[ref]
    if isinstance(value, t.Call) and value.arguments:
        callee = walk.table.at(value.callee)
        if isinstance(callee, t.Member) and callee.name in ("freeze", "seal"):
            return _literals_in(walk, value.arguments[0])
        if isinstance(callee, t.Import | t.Global) and callee.name in ("defineComponent", "defineStore"):
            return _state_of(walk, walk.terms[value.arguments[-1]])
        if isinstance(callee, t.Global) and callee.name == "defineProps":
            return _literals_in(walk, value.arguments[0])
    return [value] if isinstance(value, t.Shape) and value.kind == "object" else []


def _state_of(walk: Walk, options: t.Term) -> list[t.Shape]:
    members = options.members if isinstance(options, t.Shape) else {}
    refs = [ref for name in ("props", "data", "state") for ref in members.get(name, ())]
    found = []
    for term in map(walk.table.at, refs):
        if isinstance(term, t.Variable) and term.values:
            term = walk.terms[term.values[0]]
        values = [walk.terms[ref] for ref in term.results] if isinstance(term, t.Function) else [term]
        found += [value for value in values if isinstance(value, t.Shape) and value.kind == "object"]
    return found


def _define_fields(walk: Walk, shape: t.Shape, parent: Definition, depth: int) -> None:
    for refs in (*shape.members.values(), *shape.statics.values()):
        field = walk.terms[refs[0]] if refs else None
        if not isinstance(field, t.Variable) or field.role != "field":
            continue
        if not field.symbol and refs[0] in walk.notes.keys:
            _define_field(walk, refs[0], parent)
        if field.symbol:
            _define_in_value(walk, field, walk.symbols[field.symbol], depth)


def _define_field(walk: Walk, ref: Ref, parent: Definition) -> None:
    field, (key, whole) = walk.table.get(ref, t.Variable), walk.notes.keys[ref]
    value = walk.table.at(field.values[0]) if field.values else None
    is_top = parent is walk.definitions.module
    # What a module exports under a second name is the same thing.
    if is_top and field.fixed and value and (t.symbol_of(value) or isinstance(value, t.Import | t.Member | t.Merged)):
        field.local = False
        return
    kind: SymbolKind = "variable" if is_top else "field"
    made = walk.define(key, kind, whole, None, Naming(key, whole, parent=parent))
    # With a colon, the signature would pass for that of a declared type.
    made.signature = (made.signature or "").replace(":", " =", whole.type == "pair")[:120]
    if "local" in parent.traits:
        mark(made, "local")
    field.symbol = walk.local_id(made)


def _add_second_places(walk: Walk) -> None:
    """A server may name any assignment of a field, and for `{a}` it names the property and not what that holds."""
    notes = walk.notes
    for first, further in notes.second_assignments:
        made = walk.symbols.get(t.symbol_of(walk.terms[first]))
        if made and not walk.typed and further in notes.keys:
            made.also += (walk.file.position(notes.keys[further][0].start_point),)
    exported = walk.table.at(walk.offers.commonjs)
    for literal, ref in notes.second_names:
        field = walk.table.get(ref, t.Variable)
        made = walk.symbols.get(t.symbol_of(walk.table.at(field.values[0]))) if field.values else None
        is_export = isinstance(exported, t.Variable) and literal in exported.values
        if made and not field.symbol and (is_export or made.kind in ("function", "class")):
            made.also += (walk.file.position(notes.keys[ref][0].start_point),)


def mark_traits(walk: Walk) -> None:
    module, offers = walk.definitions.module, walk.offers
    if _ENTRY.search(walk.file.data):
        mark(module, "entry")
    if is_test_file(walk.file.path):
        mark(module, "test")
    waiting = [offers.commonjs, *(ref for refs in (offers.exports | offers.globals).values() for ref in refs)]
    seen = set()
    while waiting:
        term = walk.table.at(waiting.pop())
        made = walk.symbols.get(t.symbol_of(term))
        if id(term) in seen or (made and made.id in walk.notes.private):
            continue
        seen.add(id(term))
        if made:
            mark(made, "exported")
        waiting += _exported_with(walk, term)


def _exported_with(walk: Walk, term: t.Term) -> list[Ref]:
    if isinstance(term, t.Merged):
        return term.declarations
    if isinstance(term, t.Variable):
        return [*term.values, term.attached]
    if isinstance(term, t.Function):
        return [term.shape]
    if isinstance(term, t.Alias):
        return [term.type]
    if isinstance(term, t.Combination) and term.operator in ("union", "intersection"):
        return list(term.parts)
    if not isinstance(term, t.Shape):
        return []
    members = [ref for refs in (*term.members.values(), *term.statics.values()) for ref in refs]
    return members + [ref for ref in term.bases if t.is_shape(walk.terms[ref], "object")]
