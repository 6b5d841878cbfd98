"""What a condition shows about the types of the values in it."""

from tree_sitter import Node

from edgewise.binding.terms import Ref
from edgewise.languages.python import terms as t
from edgewise.languages.python.reader import Reader, parts
from edgewise.languages.python.scopes import State
from edgewise.syntax.parsing import text


def checks(reader: Reader, condition: Node | None, holds: bool) -> State:
    """What `isinstance` has shown once a condition, read already, is known to hold or fail."""
    if condition is None or reader.data.find(b"isinstance", condition.start_byte, condition.end_byte) < 0:
        return {}
    kind, inner = condition.type, parts(condition)
    if kind in ("not_operator", "parenthesized_expression"):
        return checks(reader, inner[0], holds == (kind != "not_operator")) if inner else {}
    if kind == "boolean_operator" and (text(condition.child_by_field_name("operator")) == "and") == holds:
        return checks(reader, inner[0], holds) | checks(reader, inner[-1], holds)
    if kind == "call" and holds and text(inner[0]) == "isinstance" and len(given := parts(inner[-1])) == 2:
        return checked(reader, given[0], reader.quietly(given[1]))
    return {}


def checked(reader: Reader, subject: Node, classes: Ref) -> State:
    """The state in which a name or an attribute is an instance of some classes."""
    if subject.type == "named_expression":
        subject = subject.children[0]
    if subject.type not in ("identifier", "attribute"):
        return {}
    narrowed = reader.term(t.Checked(reader.quietly(subject), classes))
    if subject.type == "identifier":
        return {text(subject): narrowed}
    return {reader.term(t.Attribute(reader.quietly(subject.children[0]), text(subject.children[-1]))): narrowed}


def assuming(reader: Reader, condition: Node, holds: bool, node: Node) -> Ref:
    """Read an expression that is evaluated only if a condition holds, or only if it fails."""
    shown = checks(reader, condition, holds)
    if not shown:
        return reader.value(node)
    state = reader.scope.state
    before = {key: state.get(key) for key in shown}
    state.update(shown)
    term = reader.value(node)
    for key, earlier in before.items():
        if earlier is None:
            state.pop(key, None)
        else:
            state[key] = earlier
    return term
