"""Calls of macros, the attributes that are macros too, and the code in their arguments."""

import re

from tree_sitter import Node

from edgewise.binding.sites import external, resolved
from edgewise.languages.rust.attributes import named_paths, read_attribute
from edgewise.languages.rust.callables import Callables
from edgewise.languages.rust.declared import Type, Types, Value, Variable
from edgewise.languages.rust.implicit import Implicit
from edgewise.languages.rust.items import in_project
from edgewise.languages.rust.macros import fragments, macro_name, transcribed
from edgewise.languages.rust.names import Found
from edgewise.languages.rust.position import Evaluate, Position
from edgewise.languages.rust.recording import Recorder
from edgewise.languages.rust.shapes import Handle, Term
from edgewise.languages.rust.terms import parts, segments, word

BOOL, TEXT = Type("bool"), Type("&", (Type("str"),))
_STANDARD_MACROS = frozenset(
    "assert assert_eq assert_ne cfg compile_error concat dbg debug_assert debug_assert_eq debug_assert_ne env eprint "  # noqa: SIM905
    "eprintln file format format_args include include_bytes include_str line matches module_path option_env panic "
    "print println stringify thread_local todo try unimplemented unreachable vec write writeln".split()
)
_NOT_CODE = frozenset({"stringify", "cfg", "quote", "quote_spanned", "parse_quote"})
_CAPTURED_CONSTANT = re.compile(rb"\{\{|\{([A-Z][A-Z0-9_]*)[:}]")


class Invocations:
    def __init__(self, types: Types, at: Position, sites: Recorder, evaluate: Evaluate, callables: Callables) -> None:
        self._types, self._items, self._at, self._sites = types, types.items, at, sites
        self._evaluate, self._callables = evaluate, callables
        self._implicit = Implicit(at, sites)
        self._defined_above: dict[str, list[Handle]] = {}

    def define(self, node: Node, macro: Handle) -> None:
        """Read a `macro_rules!`."""
        self._defined_above.setdefault(self._items[macro].name, []).append(macro)
        at, outer = self._at, (self._at.shift, self._at.in_macro_rule)
        at.in_macro_rule = True
        for rule in node.named_children:
            for fragment, shift in transcribed(rule):
                at.shift = outer[0] + shift
                self._evaluate(fragment, None)
        at.shift, at.in_macro_rule = outer

    def record(self, offset: int, name: str) -> None:
        """The site of a macro that is called by its bare name. One that the text above defines comes first."""
        scope = self._at.frame.scope
        found = self._types.names.lookup(scope, name, "macro")
        above = next((each for each in reversed(self._defined_above.get(name, ())) if self._still_holds(each)), None)
        if above is not None and (found is None or not found.others):
            found = Found(above, "scope")
        if found := found or self._types.names.macro(self._types.modules.ancestry(scope)[0], name):
            verdict = self._sites.verdict(found)
        else:
            verdict = external("builtin", f"std::{name}") if name in _STANDARD_MACROS else external("outside-macro")
        self._sites.at_offset("call", offset, name, verdict)

    def _still_holds(self, macro: Handle) -> bool:
        """A macro holds to the end of its block or module, and beyond a module with `#[macro_use]`."""
        holder = self._items.above(macro)
        while holder[1] and self._items[holder].spreads:
            holder = self._items.above(holder)
        scope = self._at.frame.scope
        while scope[1] > holder[1]:
            scope = self._items.above(scope)
        return scope == holder

    def call(self, node: Node, expected: Value | None) -> Value:
        frame, named = self._at.frame, macro_name(node) or node
        names = [word(each) for each, _ in segments(node.child_by_field_name("macro"))]
        name, vector = word(named), self._types.standard("Vec")
        if len(names) > 1:
            self._sites.found("call", named, self._types.names.walk(frame.scope, names, "macro")[0])
        else:
            self.record(named.start_byte + self._at.shift, name)
        known = frame.solver.known(expected) if expected and name == "vec" else None
        hint = Type("[;]", known.arguments) if known and known.head == vector else None
        values = [] if name in _NOT_CODE else self._arguments(node.children[-1], named, hint)
        if values and name.endswith(("assert_eq", "assert_ne")):
            self._implicit.call(named, "PartialEq", "eq", values[0])
        first = frame.solver.known(values[0]) if values else None
        if name == "vec":
            return Type(vector, first.arguments[:1] if first and first.arguments else (Variable(),))
        if name == "try" and first and first.arguments:
            return first.arguments[0]
        if name == "format":
            return Type(self._types.standard("String"))
        return {"matches": BOOL, "concat": TEXT, "dbg": first}.get(name) or Variable()

    def _arguments(self, tokens: Node, macro: Node, hint: Value | None) -> list[Value]:
        at, outer, name = self._at, self._at.shift, word(macro)
        arguments: list[Node] = []
        values: list[Value] = []
        for string in (token for token in tokens.named_children if token.type == "string_literal"):
            self._captured_constants(string)
        for fragment, shift in fragments(tokens, name):
            at.shift = outer + shift
            # The arguments were parsed as an array, but only those of `vec!` are of one type.
            apart = fragment.type == "array_expression" and name != "vec"
            for each in parts(fragment) if apart else [fragment]:
                arguments.append(each)
                values.append(self._evaluate(each, hint))
        at.shift = outer
        template = next((number for number, each in enumerate(arguments) if each.type.endswith("string_literal")), None)
        if template is not None:
            self._implicit.formatting(macro, arguments[template], values[template + 1 :])
        return values

    def _captured_constants(self, string: Node) -> None:
        """As in `"at most {LIMIT}"`."""
        for captured in _CAPTURED_CONSTANT.finditer(string.text or b""):
            name = (captured[1] or b"").decode()
            found = self._types.names.lookup(self._at.frame.scope, name, "value") if name else None
            if found and in_project(found.target) and self._items.kind(found.target) == "constant":
                offset = string.start_byte + self._at.shift + captured.start(1)
                self._sites.at_offset("read", offset, name, self._sites.verdict(found))

    def attribute(self, node: Node) -> None:
        """The macro that an attribute calls, and the functions that it hands to it."""
        attribute, scope = read_attribute(node), self._at.frame.scope
        if attribute is None or (attribute.is_inert and attribute.name != "cfg_attr"):
            return
        names = attribute.name.split("::")
        # A procedural macro of the project is a function.
        found = self._types.names.walk(scope, names, "macro")[0] or self._types.names.walk(scope, names, "value")[0]
        is_own_function = found and in_project(found.target) and not self._is_procedural(found)
        # A derive macro's helper, such as `#[serde(...)]`, names nothing.
        if found and not is_own_function:
            verdict = self._sites.verdict(found)
            self._sites.at_offset("call", attribute.offset + self._at.shift, names[-1], verdict).ask = False
        for path, offset in named_paths(node):
            self._named_in_attribute(path, offset + self._at.shift)

    def _is_procedural(self, found: Found) -> bool:
        return not isinstance(found.target, str) and self._types.modules.package(found.target[0]).procedural

    def _named_in_attribute(self, names: list[str], offset: int) -> None:
        scope, path = self._at.frame.scope, Term("path", tuple(names))
        item = self._callables.item_at(scope, path) or self._callables.item_at(scope, path, is_type=True)
        if item is None:
            return
        kind, verdict = self._items.kind(item), resolved("named-in-attribute", self._items[item].id)
        if kind in ("function", "constant"):
            self._sites.at_offset("reference" if kind == "function" else "read", offset, names[-1], verdict).ask = False
        # A module, as in `with = "dates"`, stands for its functions.
        inside = self._items.all_inside(item) if kind == "module" else [item]
        functions = [self._items[each] for each in inside if self._items.kind(each) == "function"]
        if targets := [each.id for each in functions if each.public or kind == "function"]:
            self._sites.at_offset("dispatch", offset, names[-1], resolved("named-in-attribute", *targets))
