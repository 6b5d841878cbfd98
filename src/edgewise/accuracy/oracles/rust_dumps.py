"""Reads what rustc prints of one crate: its HIR for the items, and its typed HIR (THIR) for the bodies."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

_SPAN = r"([^\n]+):(\d+):(\d+): (\d+):(\d+) \(#(\d+)\)"
_DEFINITION = r"DefId\((\d+):\d+ ~ (\w+)\[\w+\]([^\n)]*)\)"
_KINDS = r"(?:Struct|Enum|Union|Trait|TyAlias|Variant|Ctor\(\s+\w+,\s+Fn,\s+\))"
_RESOLVED = rf"Path {{\s+span: {_SPAN},\s+res: Def\(\s+{_KINDS},\s+{_DEFINITION}"
_UNQUALIFIED = rf"Resolved\(\s+None,\s+{_RESOLVED}"
_OWNER = re.compile(_DEFINITION)
_ITEM_SPAN = re.compile(rf"\n {{16}}span: {_SPAN}")
_MENTIONS = (
    ("type_ref", re.compile(rf"Ty {{\s+hir_id: .+\s+span: .+\s+kind: Path\(\s+{_UNQUALIFIED}")),
    ("implements", re.compile(rf"defaultness_span: None,\s+trait_ref: TraitRef {{\s+path: {_RESOLVED}")),
    ("call", re.compile(rf"kind: Call\(\s+Expr {{\s+hir_id: .+\s+kind: Path\(\s+{_UNQUALIFIED}")),
    ("call", re.compile(rf"Expr {{\s+hir_id: .+\s+kind: Struct\(\s+{_UNQUALIFIED}")),
)
_VARIANT = re.compile(rf"Variant {{\s+ident: .+\s+hir_id: .+\s+def_id: {_DEFINITION},(?s:.*?)\n {{32}}span: {_SPAN}")
_FIELD = re.compile(rf"FieldDef {{\s+span: {_SPAN},\n.*\n.*\n.*\s+def_id: {_DEFINITION}")
_VALUE = re.compile(rf"Path {{\s+span: {_SPAN},\s+res: Def\(\s+(?:Const|Static)(?: {{[^}}]*}})?,\s+{_DEFINITION}")
_PATTERN = re.compile(rf"Pat {{\s+ty: ([^\n]*),\s+span: {_SPAN},\s+extra: None,\s+kind: (?:Variant|Leaf) ")
_ASSIGNED = re.compile(r"\n {12}kind: Assign(Op)? \{(?:\n +op: \w+,)?\n +lhs: e(\d+)")
_FIELD_OF = re.compile(r"\n {12}kind: Field \{\n +lhs: e(\d+)")
_CONSTANT = re.compile(rf"\n {{12}}kind: NamedConst {{\n +def_id: {_DEFINITION}")
_SELF_STRUCT = re.compile(r"\n {24}self_ty: Ty \{\n.*\n.*\n +kind: Path\((?:\n.*){5}\n +(?:Struct|Enum),\n.*::(\w+)\)")
_IMPLEMENTED = re.compile(rf"trait_item_def_id: Ok\(\s+{_DEFINITION}")
_BODY_TYPE = re.compile(r"\n    body_type: Fn\(\n +[^\n]*?fn\(([^\n]*),\n")
_EXPRESSION_TYPE = re.compile(r"\n {12}ty: (.*?),\n {12}temp", re.DOTALL)
_EXPRESSION_SPAN = re.compile(rf"\n {{12}}span: {_SPAN}")
_CALLEE = re.compile(rf"ty: FnDef\(\s+{_DEFINITION},\s+\[\s*([^\n]*?),?\n")
_OPERANDS = re.compile(r"\n {16}fun: e(\d+),\s+args: \[([^\]]*)\],\s+from_hir_call: (\w+)")
_LIFETIME = re.compile(r"'\{erased\}(?:, | )?")


class Span(NamedTuple):
    """`expanded` says that a macro or a desugaring made it."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    expanded: bool


class Name(NamedTuple):
    """A definition. `crate` is empty for the crate that was dumped."""

    crate: str
    path: str

    @property
    def last(self) -> str:
        return self.path.rpartition("::")[2].partition("#")[0].removeprefix("r#")


class Call(NamedTuple):
    """`callee` is None where a value is called. `subject` is its first type argument, a trait's `Self`."""

    span: Span
    callee: Name | None
    subject: str = ""
    signature: str = ""


class Typed(NamedTuple):
    """An expression or a pattern, with the path of a type that it has or whose field it reads."""

    span: Span
    type_path: str


@dataclass
class Dump:
    """`implemented` maps an impl's function to the trait's, and `structs` an impl to the name of its struct or enum.

    `members` gives the paths of the fields and variants by their end, which starts at the type's name. `values` are
    the uses of constants and statics. `accesses` says of an expression what it is, if it is not only read.
    """

    spans: dict[str, Span] = field(default_factory=dict)
    implemented: dict[str, Name] = field(default_factory=dict)
    structs: dict[str, str] = field(default_factory=dict)
    signatures: dict[str, str] = field(default_factory=dict)
    mentions: list[tuple[str, Span, Name]] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    members: dict[str, list[str]] = field(default_factory=dict)
    values: list[tuple[Span, Name]] = field(default_factory=list)
    fields: list[Typed] = field(default_factory=list)
    literals: list[Typed] = field(default_factory=list)
    patterns: list[Typed] = field(default_factory=list)
    accesses: dict[Span, tuple[str, ...]] = field(default_factory=dict)


def read_dumps(items: Path, bodies: Path) -> Dump:
    dump = Dump()
    for owner, text in _owners(items):
        if span := _ITEM_SPAN.search(text):
            dump.spans[owner] = _span(span.groups())
        for kind, pattern in _MENTIONS:
            dump.mentions += [(kind, _span(found[:6]), _name(found[6:])) for found in pattern.findall(text)]
        members = {found[2]: _span(found[3:]) for found in _VARIANT.findall(text)}
        members |= {found[8]: _span(found[:6]) for found in _FIELD.findall(text)}
        dump.spans |= members
        for path in members:
            dump.members.setdefault(path[owner.rfind("::") + 2 :], []).append(path)
        dump.values += [(_span(found[:6]), _name(found[6:])) for found in _VALUE.findall(text)]
        if struct := _SELF_STRUCT.search(text):
            dump.structs[owner] = struct[1]
        if "\n                kind: Fn(" in text and (declared := _IMPLEMENTED.search(text)):
            dump.implemented[owner] = _name(declared.groups())
    for owner, text in _owners(bodies):
        if signature := _BODY_TYPE.search(text):
            dump.signatures[owner] = _plain(f"({signature[1]}")
        expressions = text.split("\n        Expr {")[1:]
        dump.calls += _calls(expressions)
        _read_values(expressions, dump)
        dump.patterns += [Typed(_span(found[1:]), _type_path(found[0])) for found in _PATTERN.findall(text)]
    return dump


def _read_values(expressions: list[str], dump: Dump) -> None:
    for text in expressions:
        if access := _FIELD_OF.match(text):
            dump.fields.append(Typed(_span_of(text), _type_path(_type_of(expressions[int(access[1])]))))
        elif constant := _CONSTANT.match(text):
            dump.values.append((_span_of(text), _name(constant.groups())))
        elif text.startswith("\n            kind: Adt("):
            dump.literals.append(Typed(_span_of(text), _type_path(_type_of(text))))
        elif assigned := _ASSIGNED.match(text):
            dump.accesses[_span_of(expressions[int(assigned[2])])] = ("read", "write") if assigned[1] else ("write",)
        elif "Assign::" in text and (operands := _OPERANDS.search(text)) and operands[3] == "false":
            # An operator such as `+=`, which a trait implements.
            dump.accesses[_span_of(expressions[int(re.findall(r"\d+", operands[2])[0])])] = "read", "write"


def _owners(path: Path) -> Iterator[tuple[str, str]]:
    """Each item's path and text. A dump can be of many hundreds of megabytes, so one item is held at a time."""
    pieces: list[str] = []
    with path.open(encoding="utf-8", errors="replace") as file:
        while block := file.read(2**22) + file.readline():
            first, *others = f"\n{block}".split("\nDefId(")
            pieces.append(first[1:])
            for other in others:
                yield from _owned("".join(pieces))
                pieces = ["DefId(", other]
    yield from _owned("".join(pieces))


def _owned(text: str) -> list[tuple[str, str]]:
    owner = _OWNER.match(text)
    return [(owner[3], text)] if owner else []


def _calls(expressions: list[str]) -> Iterator[Call]:
    for text in expressions:
        operands = _OPERANDS.search(text) if text.startswith("\n            kind: Call {") else None
        if operands is None:
            continue
        number, callee = int(operands[1]), _CALLEE.search(text)
        if operands[3] == "false":
            # An operator, or the call of a closure, whose first operand is what is called.
            is_closure = callee and "::ops::function::" in callee[3]
            number, callee = int(re.findall(r"\d+", operands[2])[0]) if is_closure else -1, None
        span = _EXPRESSION_SPAN.search(expressions[number]) if number >= 0 else None
        if span and callee and any("kind: ZstLiteral" in each for each in expressions[max(0, number - 1) : number + 1]):
            inputs = ", ".join(_type_of(expressions[int(each)]) for each in re.findall(r"\d+", operands[2]))
            output = _type_of(text)
            signature = f"({inputs})" if output == "()" else f"({inputs}) -> {output}"
            yield Call(_span(span.groups()), _name(callee.groups()), _plain(callee[4]), _plain(signature))
        elif span:
            yield Call(_span(span.groups()), None)


def _type_of(expression: str) -> str:
    found = _EXPRESSION_TYPE.search(expression)
    return found[1] if found else ""


def _span_of(expression: str) -> Span:
    found = _EXPRESSION_SPAN.search(expression)
    return _span(found.groups()) if found else Span("", 0, 0, 0, 0, True)


def _type_path(written: str) -> str:
    """A type without its own arguments. One inside a method may have others in the middle of its path."""
    depth, end = 0, len(written)
    while end and (depth or (end == len(written) and written.endswith(">"))):
        end -= 1
        depth += (written[end] == ">" and written[end - 1] != "-") - (written[end] == "<")
    return written[:end]


def _plain(types: str) -> str:
    """Types on one line, without lifetimes."""
    folded = " ".join(types.split()).replace("( ", "(").replace(", )", ")")
    return _LIFETIME.sub("", folded).replace(", >", ">").replace("<>", "")


def _span(groups: tuple[str, ...]) -> Span:
    return Span(groups[0], int(groups[1]), int(groups[2]), int(groups[3]), int(groups[4]), groups[5] != "0")


def _name(groups: tuple[str, ...]) -> Name:
    return Name("" if groups[0] == "0" else groups[1], groups[2].removesuffix("::{constructor#0}"))
