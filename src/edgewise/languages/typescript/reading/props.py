"""A component's props, as its parameters. Only what its own file declares is known here."""

from edgewise.binding.terms import Ref
from edgewise.languages.typescript import terms as t
from edgewise.languages.typescript.reading.nodes import name_of, parts
from edgewise.languages.typescript.reading.patterns import key_of
from edgewise.languages.typescript.reading.table import ScopedTable
from edgewise.languages.typescript.reading.walk import Component, Walk
from edgewise.syntax.facts import Parameter

_ANY_OTHER = Parameter("…", "keyword_rest", True)
_DEEPEST = 8


def set_parameters(walk: Walk) -> None:
    for component in walk.notes.components:
        if declared := component.declared or _type_argument(walk.table, component.function.context):
            found = _declared_props(walk.table, declared, _DEEPEST)
        else:
            found = _taken_props(component, typed=walk.typed)
        by_name = {each.name: each for each in found if each.name not in ("key", "ref")}
        component.definition.parameters = tuple(sorted(by_name.values(), key=lambda each: each == _ANY_OTHER))


def _type_argument(table: ScopedTable, context: Ref) -> Ref:
    """The `Props` of `const Name: FC<Props> = …`."""
    expected = table.at(context)
    if not isinstance(expected, t.Reference) or len(expected.arguments) != 1:
        return 0
    name = table.at(expected.name)
    is_plain = isinstance(name, t.Member | t.Import) and name.name in ("FC", "FunctionComponent")
    return expected.arguments[0] if is_plain else 0


def _declared_props(table: ScopedTable, ref: Ref, depth: int) -> list[Parameter]:
    term = table.at(ref)
    inner: list[Ref] | tuple[Ref, ...]
    own: list[Parameter] = []
    if isinstance(term, t.Reference):
        inner = (term.name,)
    elif isinstance(term, t.Alias):
        inner = (term.type,)
    elif isinstance(term, t.Combination) and term.operator == "intersection":
        inner = term.parts
    elif isinstance(term, t.Shape) and term.kind in ("interface", "literal") and t.INDEX not in term.members:
        inner = term.bases
        for name, refs in term.members.items():
            member = table.at(refs[0])
            # Whether a method may be left out is not kept.
            own.append(Parameter(name, "keyword", not isinstance(member, t.Variable) or member.optional))
    else:
        return [_ANY_OTHER]
    if not depth:
        return [_ANY_OTHER]
    return [each for part in inner for each in _declared_props(table, part, depth - 1)] + own


def _taken_props(component: Component, *, typed: bool) -> list[Parameter]:
    """Without a type, the props are those that the pattern takes. In TypeScript, a type may come from elsewhere."""
    pattern = component.pattern
    is_typed_elsewhere = typed and bool(component.function.context)
    if pattern is None:
        return [] if typed and not is_typed_elsewhere else [_ANY_OTHER]
    if pattern.type != "object_pattern":
        return [_ANY_OTHER]
    found = [
        _ANY_OTHER if part.type == "rest_pattern" else Parameter(name_of(key_of(part)), "keyword", True)
        for part in parts(pattern)
    ]
    return [*found, _ANY_OTHER] if is_typed_elsewhere else found
